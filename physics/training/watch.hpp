// Steers Gauss-Newton by its loss on fresh points: more points when it fits the old ones too well,
// a wider network when it has become slow, and an end when nothing helps. No reference solution has
// a part in it.
#pragma once

#include "physics/loss/pinn.hpp"
#include "physics/training/budget.hpp"
#include "physics/training/training_state.hpp"

namespace locres {

class Watch {
 public:
  static constexpr int kEvery = 10;  // steps

  // The loss before and after the points were drawn again, and what a step now costs.
  struct Look {
    LossValue trained, fresh;
    double step_operations = 0;
    std::vector<bool> is_sampled;  // of each term: whether it can have more points
  };

  // It sets the width and the densities in `state`.
  Watch(const Pinn& pinn, const TrainingSettings& training, const Budget& budget,
        TrainingState& state)
      : pinn_(pinn), training_(training), budget_(budget), state_(state) {}

  // Why to end the stage, if it is time to.
  std::optional<StopReason> look(const Look& look);

 private:
  const Stage& stage() const { return training_.stages.at(state_.stage.index); }
  bool add_points(const Look& look);
  bool widen(double step_operations);

  const Pinn& pinn_;
  const TrainingSettings& training_;
  const Budget& budget_;
  TrainingState& state_;
};

}  // namespace locres
