// Holds the fused path to the float64 tape.
#pragma once

#include "tests/support/support.hpp"

namespace locres {

struct OracleCase {
  Model model;
  Loss loss;  // without passes: they come from `sets`
  std::vector<PointSet> sets;
  Doubles parameters;

  Loss loss_on(const Device& device, int spare = 0) const;
  Tensor parameters_on(const Device& device, Precision precision) const {
    return {device, precision, {1, model.parameters.size()}, parameters};
  }
};

OracleCase case_for(const Pinn& pinn);

// Returns a check of residuals, terms and every parameter's gradient, in both precisions.
std::function<void(const Device&)> agrees_with_tape(const OracleCase& test);

}  // namespace locres
