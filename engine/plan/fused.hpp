// What to ask of a plan; jacobian.hpp has one more. Each is set up once for a parameter tensor, on
// its device and in its precision, and reads that tensor and the points afresh at every `run`.
#pragma once

#include "engine/plan/plan.hpp"

namespace locres {

// The loss and its gradient.
class FusedLoss {
 public:
  FusedLoss(const Model& model, Loss loss, const Tensor& parameters);

  void run();  // allocates nothing and does not wait for the device
  // `run` and then `update`, as one job, which a GPU replays as one graph.
  Job followed_by(Job update);
  const Tensor& gradient() const { return gradient_; }
  LossValue value() const;
  const Loss& definition() const { return loss_; }
  const Plan& plan() const { return plan_; }

 private:
  void refresh_counts();

  Loss loss_;
  Plan plan_;
  std::vector<int> counts_;  // of each pass, when `inverse_counts_` was last set
  Tensor inverse_counts_, gradient_, report_;
  Job sweep_, pull_back_;
};

// The values of `count` expressions.
class FusedValues {
 public:
  FusedValues(const Model& model, std::shared_ptr<const Points> points, const Equations& equations,
              int count, const Tensor& parameters);

  Tensor run();  // float64, a row for each point

 private:
  std::shared_ptr<const Points> points_;
  Plan plan_;
  Tensor outputs_;
  Job sweep_;
};

}  // namespace locres
