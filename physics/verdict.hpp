// What can be said of a trained run without a reference solution.
#pragma once

#include "physics/solution.hpp"

namespace locres {

struct Verdict {
  // The root mean square of the worst equation or condition, on points that training never saw. It
  // is a share of that one's typical size, unless the problem turns scaling off.
  double fresh_residual = 0;
  bool do_laws_hold = false;
  bool has_converged = false;  // the observations are met too
  std::string words;
};

Verdict judge(const Solution& solution, const Dataset& dataset);

// Of each unknown number, after Gauss-Newton on enough observations; otherwise there are none.
Vector unknown_errors(const Solution& solution, const Dataset& dataset, const TrainingState& state);

}  // namespace locres
