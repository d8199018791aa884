#include "physics/train.hpp"

#include <chrono>

#include "physics/stage_run.hpp"

namespace locres {

TrainingState initial_state(const Pinn& pinn) {
  return {0, pinn.model().parameters.initial_values(pinn.problem().training.seed), {}, {}};
}

TrainingResult train(const Pinn& pinn, const Dataset& dataset, const Device& device,
                     TrainingState& state, const Observer& observer) {
  const TrainingSettings& training = pinn.problem().training;
  const auto start = std::chrono::steady_clock::now();
  TrainingResult result;
  bool has_logged = false;

  // False if the loss is not finite.
  const auto log = [&](StageRun& run, bool is_last) {
    const LogEntry entry = run.measure(is_last);
    if (!has_logged || result.last.step != entry.step) observer.on_log(entry);
    const bool is_finite = std::isfinite(entry.loss.total);
    if (is_finite || !has_logged) result.last = entry;
    if (is_finite) state = run.state();
    has_logged = true;
    return is_finite;
  };
  const auto finish = [&](StageRun& run) {
    for (bool is_first = true;; is_first = false) {
      std::optional<StopReason> ending = run.ending();
      if (!ending && observer.should_stop(run.step())) ending = StopReason::interrupted;
      const bool is_due = is_first || ending || run.step() % training.log_every == 0;
      if (is_due && !log(run, ending.has_value())) return StopReason::diverged;
      if (ending) return *ending;
      run.advance();
      ++result.steps_run;
    }
  };

  for (;; state.stage = {state.stage.index + 1, state.step}) {
    StageRun run(pinn, dataset, device, state);
    result.stop_reason = finish(run);
    result.refinement_seconds += run.refinement_seconds();
    const bool is_cut_short = result.stop_reason >= StopReason::interrupted;
    if (is_cut_short || state.stage.index + 1 == std::ssize(training.stages)) break;
  }
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace locres
