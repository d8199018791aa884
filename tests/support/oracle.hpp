// Holds the fused path to the float64 tape.
#pragma once

#include "tests/support/support.hpp"

namespace locres {

struct OraclePass {
  int columns = 0;
  Doubles rows;
  Equations residuals;
  std::vector<int> terms;

  std::shared_ptr<Points> upload(const Device& device, int spare = 0) const;
};

struct OracleCase {
  Model model;
  Loss loss;  // without passes: they come from `sets`
  std::vector<OraclePass> sets;
  Doubles parameters;

  Loss loss_on(const Device& device, int spare = 0) const;
  Tensor parameters_on(const Device& device, Precision precision) const {
    return {device, precision, {1, model.parameters.size()}, parameters};
  }
};

// With at most `most_points` of each set.
OracleCase case_for(const Prepared& prepared, int most_points = 1000);

// Returns a check of residuals, terms and every parameter's gradient, in both precisions.
std::function<void(const Device&)> agrees_with_tape(const OracleCase& test);

}  // namespace locres
