#pragma once

#include "physics/loss/pinn.hpp"

namespace locres {

// Residual-based adaptive refinement (RAR): draws fresh candidates, scores them by their residuals,
// and adds the worst, or a draw weighted by them, to the residual points. Scores and selection stay
// on the device.
class Refinement {
 public:
  Refinement(const Pinn& pinn, RefinementSettings settings, const PointSet& set,
             const Tensor& parameters);
  void refine(int step, Points& residual_points);

 private:
  const TrainingSettings& training_;
  RefinementSettings settings_;
  const PointSet& set_;
  std::shared_ptr<Points> candidates_;
  FusedValues scores_;
};

}  // namespace locres
