#pragma once

#include <cmath>
#include <optional>

#include "engine/optimisers/optimiser.hpp"

namespace locres {

enum class StopReason : std::uint8_t {
  finished,   // the steps, the operations or the seconds ran out
  converged,  // the loss is under the tolerance
  noise,      // it has stopped falling, and most of it is the scatter of the observations
  stalled,    // it has stopped falling
  interrupted,
  diverged,
};

// What a stage remembers.
struct StageState {
  int index = 0;
  int first_step = 0;
  double first_second = 0;
  Optimiser::State optimiser{};
  int optimiser_lead = 0;  // its count of steps less the stage's, if they did not start together
  int retreats = 0;        // from a loss that was not finite
  double operations = 0;   // spent by Gauss-Newton
  Vector noise{};          // the share of each term that was noise, at the last look
  Vector losses{};         // on fresh points, at each look since the network last grew
  double loss_before_growth = INFINITY;
  bool is_short_of_time = false;  // for a wider network
  std::optional<StopReason> ending{};
};

// How far a run has come.
struct Position {
  int step = 0;
  Vector parameters{};
  std::vector<Vector> added_points{};  // the rows that refinement gave each EquationSet
};

// What the clock decided for a stage, under a limit of seconds.
struct TimedStage {
  int steps = 0, planned_steps = 0, widest = 0;
};

// With the problem, all that decides the rest of a run. Random numbers are counter-based, so they
// have no state.
struct TrainingState : Position {
  int width = 0;       // of the networks
  Vector densities{};  // for each term, its points as a multiple of those that the problem states
  StageState stage{};
  Position last_logged{.step = -1};  // its loss was finite, so training can go back to it
  std::vector<TimedStage> timed_stages{};
  double seconds = 0, processor_seconds = 0, refinement_seconds = 0;
};

}  // namespace locres
