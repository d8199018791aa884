// What several chapters differentiate: a plain tanh network u(x), and the mean square of one of its
// derivatives.
#pragma once

#include "model/networks.hpp"

namespace locres {

inline Model small_model(int width, int layers) {
  Model model;
  const Architecture plain = architecture_of({.kind = "pinn", .width = width, .layers = layers});
  model.networks.push_back(make_network(plain, {{0, {-1, 1}}}, 1, model.parameters));
  return model;
}

inline Tensor initial_parameters(const Model& model, const Device& device) {
  return {device, Precision::f64, {1, model.parameters.size()}, model.parameters.initial_values(1)};
}

inline Loss derivative_loss(int order, int points, const Device& device) {
  std::vector<double> x(points);
  for (int i = 0; i < points; ++i) x[i] = 1.0 * i / points;
  const Equations derivative = [order](Scope& scope) {
    Var u = scope.field(0, 0);
    for (int i = 0; i < order; ++i) u = scope.d(u, 0);
    return std::vector{u};
  };
  const auto unweighted = [](const Weights& w) {
    return Loss::Weighting{w[0].constant(1), w[0].constant(0)};
  };
  return {1, {{std::make_shared<Points>(device, 1, x), derivative, {0}}}, unweighted};
}

}  // namespace locres
