#pragma once

#include "engine/loss.hpp"
#include "physics/problem/training_settings.hpp"

namespace locres {

// The paper's loss is Σ term / (2 (δ² + 1/γ)) + log(δ² + 1/γ), with one trained δ for each term.
// This adds δ to the parameters. Fixed weighting adds nothing, and weighs every term 1.
inline std::function<Loss::Weighting(const Weights&)> make_weighting(
    const WeightingSettings& settings, int terms, Parameters& parameters) {
  if (!settings.adaptive) {
    return [terms](const Weights& weights) {
      return Loss::Weighting{weights.front().constant(1, {1, terms}), weights.front().constant(0)};
    };
  }
  const int delta = parameters.add({"delta", {terms}, settings.start});
  return [delta, gamma = settings.gamma](const Weights& weights) {
    const Var variance = square(weights[delta]) + 1 / gamma;
    return Loss::Weighting{0.5 / variance, sum(log(variance))};
  };
}

}  // namespace locres
