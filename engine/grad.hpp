#pragma once

#include "engine/ops.hpp"

namespace locres {

// An output, and the gradient of the loss with respect to it.
struct Seed {
  Var output;
  Var adjoint;
};

// Reverse mode: records Σ adjoint · ∂output/∂input for each input.
std::vector<Var> grad(const std::vector<Seed>& seeds, const std::vector<Var>& inputs);

// The gradient of the sum of y's elements.
std::vector<Var> grad(Var y, const std::vector<Var>& inputs);
Var grad(Var y, Var x);

}  // namespace locres
