#pragma once

#include "physics/refinement.hpp"
#include "physics/train.hpp"

namespace locres {

// One stage on the device. Under Adam, only fresh points go to it between logged steps, and nothing
// comes back.
class StageRun {
 public:
  StageRun(const Pinn& pinn, const Dataset& dataset, const Device& device,
           const TrainingState& state);

  int step() const { return step_; }
  double refinement_seconds() const { return refinement_seconds_; }
  // Why the stage is over, if it is.
  std::optional<StopReason> ending() const;

  void advance();
  LogEntry measure(bool is_last);
  TrainingState state() const;

 private:
  Loss make_loss() const;
  void refine();
  void draw_points();
  void watch_progress();

  const Pinn& pinn_;
  const Dataset& dataset_;
  const Stage& stage_;
  StageState memory_;
  int step_;
  std::vector<int> rounds_;  // of the points now on the device
  std::vector<std::shared_ptr<Points>> points_;
  Tensor parameters_;
  FusedLoss loss_;
  bool has_gradient_ = false;  // of this step, left by `measure`
  std::optional<Adam> adam_;
  Job descend_;
  std::optional<GaussNewton> gauss_newton_;
  bool is_stuck_ = false;  // it cannot move until the points change
  std::deque<Refinement> refinements_;
  std::optional<Scorer> scorer_;
  double refinement_seconds_ = 0;
};

}  // namespace locres
