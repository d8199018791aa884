// Where training starts: from a seed, from another run's weights, or from a checkpoint. A
// checkpoint is a weights file that has the rest of the TrainingState too, in arrays named
// "state/...".
#pragma once

#include "physics/solution.hpp"

namespace locres {

struct Start {
  Pinn pinn;
  TrainingState state;
};

// From the seed, or from the weights that `training.from` names.
Start first_start(Problem problem, const Dataset& dataset);

WeightsFile to_checkpoint(const Pinn& pinn, const TrainingState& state);

// Takes all but the parameters out of a checkpoint, which leaves a plain weights file.
TrainingState take_state(WeightsFile& checkpoint);

// From what `take_state` gave, and what it left.
Start resumed_start(Problem problem, TrainingState state, const WeightsFile& weights);

}  // namespace locres
