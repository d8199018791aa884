#pragma once

#include "engine/optimisers/optimiser.hpp"
#include "engine/plan/fused.hpp"

namespace locres {

// Adam's moments, and its update of a flat tensor, on the device. The rule is in kernels/adam.hpp.
class AdamUpdate {
 public:
  AdamUpdate(Tensor parameters, AdamSchedule schedule, const Optimiser::State& state = {});

  void apply(const Tensor& gradient);
  const Tensor& mean() const { return mean_; }
  Optimiser::State state() const;  // the steps taken, the mean and the variance

 private:
  Tensor parameters_, mean_, variance_;
  std::shared_ptr<void> clock_;
  AdamSchedule schedule_;
};

// A step takes nothing from the host, so a GPU replays it as one graph.
class Adam final : public Optimiser {
 public:
  Adam(FusedLoss& loss, Tensor parameters, AdamSchedule schedule, const State& state = {})
      : update_(std::move(parameters), schedule, state),
        step_(loss.followed_by([this, &loss] { update_.apply(loss.gradient()); })) {}

  bool step() override { return step_(), true; }
  State state() const override { return update_.state(); }

 private:
  AdamUpdate update_;
  Job step_;
};

}  // namespace locres
