#pragma once

#include "engine/adam.hpp"
#include "engine/gauss_newton.hpp"

#include "physics/scoring.hpp"

namespace locres {

// What a stage's optimiser remembers.
struct StageState {
  int index = 0;
  int first_step = 0;
  AdamState adam{};
  double damping = GaussNewton::kFirstDamping;
  double best_loss = std::numeric_limits<double>::infinity();  // on fresh points
  int best_step = 0;
};

// With the problem, all that decides the rest of a run. Random numbers are counter-based, so they
// have no state.
struct TrainingState {
  int step = 0;
  std::vector<double> parameters;
  StageState stage;
  std::vector<std::vector<double>> added_points;  // the rows that refinement gave each EquationSet
};

TrainingState initial_state(const Pinn& pinn);

// The run after `step` updates.
struct LogEntry {
  int step = 0;
  int stage = 0;
  LossValue loss;
  std::vector<double> unknowns;
  std::vector<Score> scores;  // on all of the reference at the end of a stage, else on a part
  std::vector<std::pair<std::string, double>> gradient_norms;  // of each layer's weights
};

struct Observer {
  std::function<void(const LogEntry&)> on_log = [](const LogEntry&) {};
  std::function<bool(int step)> should_stop = [](int) { return false; };  // asked before each step
};

enum class StopReason : std::uint8_t {
  finished,   // the steps ran out
  converged,  // the loss on fresh points is under the tolerance
  stalled,    // it has stopped falling
  interrupted,
  diverged,
};

struct TrainingResult {
  StopReason stop_reason = StopReason::finished;
  LogEntry last;  // of the state that training leaves
  int steps_run = 0;
  double seconds = 0;
  double refinement_seconds = 0;
};

// Advances `state` through the problem's stages. If the loss stops being finite, the state is left
// as it was at the last logged step before that.
TrainingResult train(const Pinn& pinn, const Dataset& dataset, const Device& device,
                     TrainingState& state, const Observer& observer = {});

}  // namespace locres
