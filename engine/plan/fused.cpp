#include "engine/plan/fused.hpp"

#include <utility>

namespace locres {

FusedLoss::FusedLoss(const Model& model, Loss loss, const Tensor& parameters)
    : loss_(std::move(loss)),
      plan_(model, parameters),
      counts_(loss_.passes.size(), -1),
      inverse_counts_(parameters.zeros({1, loss_.term_count})),
      gradient_(parameters.zeros(parameters.shape())),
      report_(parameters.zeros({3, loss_.term_count})) {
  Tape& tape = plan_.tape();
  const auto [weights, penalty] = loss_.weighting(plan_.weights());

  // Each term is the loss's derivative by its own weight. So we add a probe of zeros to the
  // weights, and the terms come out of the reverse sweep as the probe's gradient.
  const Var probe = tape.leaf(parameters.zeros(weights.shape()), {.on_parameters = true});
  const Var scales = (weights + probe) * tape.leaf(inverse_counts_);
  for (const Loss::Pass& pass : loss_.passes) {
    plan_.add_pass(pass.points, pass.residuals, {}, [&](const std::vector<Var>& residuals) {
      Var share = tape.constant(0);
      for (std::size_t i = 0; i < residuals.size(); ++i) {
        share = share + columns(scales, pass.terms.at(i), 1) * square(residuals[i]);
      }
      return share;
    });
  }
  sweep_ = plan_.prepare_sweep();

  std::vector<Seed> seeds = plan_.seeds(plan_.sweep_gradient());
  seeds.push_back({penalty, tape.constant(1)});
  Weights inputs = plan_.weights();
  inputs.push_back(probe);
  const std::vector<Var> gradients = grad(seeds, inputs);
  const Var terms = gradients.back();

  std::vector<Assignment> results = plan_.into(gradient_, gradients);
  results.push_back({report_.rows(0, 1), sum(weights * terms) + penalty});
  results.push_back({report_.rows(1, 1), terms});
  results.push_back({report_.rows(2, 1), weights});
  pull_back_ = replay(tape, results);
}

void FusedLoss::refresh_counts() {
  bool counts_changed = false;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    const int count = loss_.passes[i].points->count();
    counts_changed |= std::exchange(counts_[i], count) != count;
  }
  if (counts_changed) inverse_counts_.assign(loss_.inverse_counts());
}

void FusedLoss::run() {
  refresh_counts();
  sweep_();
  pull_back_();
}

Job FusedLoss::followed_by(Job update) {
  const Job step = gradient_.device()->replayable([this, update = std::move(update)] {
    sweep_();
    pull_back_();
    update();
  });
  return [this, step] {
    refresh_counts();
    step();
  };
}

LossValue FusedLoss::value() const {
  const std::vector<double> report = report_.values();
  const auto terms = report.begin() + loss_.term_count, weights = terms + loss_.term_count;
  return {report.front(), {terms, weights}, {weights, report.end()}};
}

FusedValues::FusedValues(const Model& model, std::shared_ptr<const Points> points,
                         const Equations& equations, int count, const Tensor& parameters)
    : points_(std::move(points)),
      plan_(model, parameters),
      outputs_(parameters.device(), Precision::f64, {points_->capacity(), count}) {
  plan_.add_pass(points_, equations, outputs_, {});
  sweep_ = plan_.prepare_sweep();
}

Tensor FusedValues::run() {
  sweep_();
  return outputs_.rows(0, points_->count());
}

}  // namespace locres
