#pragma once

#include "engine/residuals.hpp"

#include "physics/refinement.hpp"
#include "physics/train.hpp"

namespace locres {

// One stage on the device, for as long as its network, its counts of points and its time window
// stay the same. Under Adam, only fresh points go to the device between logged steps, and nothing
// comes back.
class StageRun {
 public:
  StageRun(const Pinn& pinn, const TrainingSettings& training, const Dataset& dataset,
           const Device& device, const TrainingState& state, Budget& budget);

  int step() const { return state_.step; }
  double refinement_seconds() const { return refinement_seconds_; }
  // Why the stage is over, if it is.
  std::optional<StopReason> ending() const;
  // If so, the stage goes on in another StageRun, from `state`.
  bool is_outgrown() const { return is_outgrown_; }

  void advance();
  LogEntry measure(bool is_last);
  TrainingState state() const;

 private:
  int taken() const { return state_.step - state_.stage.first_step; }

  std::unique_ptr<Optimiser> make_optimiser();
  double step_operations() const;
  LossValue evaluate();
  void on_new_loss();
  void redraw();
  void refine();
  void balance();
  void look();

  const Pinn pinn_;
  const TrainingSettings& training_;
  const Stage& stage_;
  Budget& budget_;
  TrainingState state_;  // but for what lies on the device
  const std::vector<PointSet> sets_;
  const RefinementSettings refinement_;
  std::vector<std::shared_ptr<Points>> points_;
  Tensor parameters_;
  FusedLoss loss_;
  std::unique_ptr<Optimiser> optimiser_;
  std::deque<Refinement> refinements_;
  std::unique_ptr<Residuals> unweighted_;  // for balancing, and for finding noise
  std::optional<Scorer> scorer_;
  Watch watch_;
  std::optional<StopReason> watched_ending_;
  bool is_stuck_ = false;  // it cannot move until the loss changes
  bool is_outgrown_ = false;
  double refinement_seconds_ = 0;
};

}  // namespace locres
