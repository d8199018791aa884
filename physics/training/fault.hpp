#pragma once

#include "engine/plan/fused.hpp"
#include "physics/loss/pinn.hpp"

namespace locres {

// Whether the loss and its gradient are.
bool is_finite(FusedLoss& loss);

// Given that they are not, says in words which term, point and sub-expression is to blame.
std::string find_fault(const Pinn& pinn, const std::vector<PointSet>& sets,
                       const std::vector<std::shared_ptr<Points>>& points,
                       const Tensor& parameters);

}  // namespace locres
