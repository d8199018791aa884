// The pieces that networks are made of. Each declares its parameters when it is built, and records
// ordinary tape ops when it is called. None has backward code.
#pragma once

#include "engine/ops.hpp"
#include "engine/parameters.hpp"

namespace locres {

// x Wᵀ + bias, initialised as PyTorch does.
class Linear {
 public:
  Linear(Parameters& parameters, const std::string& name, int in, int out);
  Var operator()(const Weights& weights, Var x) const;

 private:
  int weight_, bias_;
};

// Gaussian bumps along each input in [−1, 1], whose centres and widths are learned:
//
//   φ = exp(−(s − a ω)² / (2 (b² σ² + ε)))
//   a = 1 + tanh(a_raw) / 2        b = 0.1 + softplus(b_raw)
//
// with ω evenly spaced on [−1, 1].
class RbfEncoder {
 public:
  RbfEncoder(Parameters& parameters, int inputs, int centres, double sigma);
  // Each input's features.
  std::vector<Var> operator()(const Weights& weights, const std::vector<Var>& inputs) const;

 private:
  int a_raw_, b_raw_;
  std::vector<double> grid_;
  double sigma_;
};

}  // namespace locres
