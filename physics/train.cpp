#include "physics/train.hpp"

#include <ranges>

#include "physics/stage_run.hpp"

namespace locres {
namespace {

// Under a limit of seconds, the most that a stage before the last takes of the time that is left.
constexpr double kEarlyShare = 0.25;

class Trainer {
 public:
  Trainer(const Pinn& pinn, const Dataset& dataset, const Device& device, TrainingState& state,
          const Observer& observer)
      : pinn_(pinn), dataset_(dataset), device_(device), state_(state), observer_(observer) {
    result_.plan = pinn.problem().training;
  }

  TrainingResult run() && {
    for (;; state_.stage = {state_.stage.index + 1, state_.step}) {
      result_.stop_reason = run_stage();
      if (is_over(result_.stop_reason)) break;
    }
    if (result_.plan.seconds > 0) {
      for (Stage& later : result_.plan.stages | std::views::drop(state_.stage.index + 1))
        later.steps = 0;
    }
    result_.seconds = clock_.seconds();
    return std::move(result_);
  }

 private:
  Stage& stage() { return result_.plan.stages.at(state_.stage.index); }
  bool is_last_stage() const { return state_.stage.index + 1 == std::ssize(result_.plan.stages); }
  bool is_over(StopReason reason) const {
    return is_last_stage() || reason >= StopReason::interrupted;
  }

  StopReason run_stage() {
    const double limit = result_.plan.seconds, left = limit - clock_.seconds();
    Budget budget(limit > 0 ? std::optional(left * (is_last_stage() ? 1 : kEarlyShare))
                            : std::nullopt);
    if (limit > 0 && stage().has_schedule()) fit_schedule(budget);

    std::optional<StopReason> ending;
    while (!ending) {
      StageRun run(pinn_, result_.plan, dataset_, device_, state_, budget);
      ending = advance(run);
      result_.refinement_seconds += run.refinement_seconds();
    }
    if (limit > 0) {
      stage().planned_steps = stage().planned();
      stage().steps = state_.step - state_.stage.first_step;
      if (budget.has_refused()) result_.plan.growth.width = state_.width;
    }
    return *ending;
  }

  // A rate that decays must know its last step. So we time some steps, and throw them away.
  void fit_schedule(Budget& budget) {
    constexpr double share_to_time = 0.03;
    StageRun trial(pinn_, result_.plan, dataset_, device_, state_, budget);
    trial.advance();
    const Stopwatch stopwatch;
    const double period = std::min(share_to_time * budget.seconds_left(), 2.0);
    int steps = 0;
    do {
      trial.advance();
      device_->wait();
    } while (++steps < stage().steps - 1 && stopwatch.seconds() < period);
    const double fitting = 0.95 * budget.seconds_left() * steps / stopwatch.seconds();
    stage().steps = static_cast<int>(std::clamp<double>(fitting, 0, stage().steps));
  }

  // Until the stage ends, or else until its sizes change.
  std::optional<StopReason> advance(StageRun& run) {
    for (;; ++result_.steps_run) {
      std::optional<StopReason> ending = run.ending();
      const bool is_outgrown = !ending && run.is_outgrown();
      if (!ending && !is_outgrown && observer_.should_stop(run.step()))
        ending = StopReason::interrupted;
      const bool is_due =
          ending || is_outgrown || !logged_ || run.step() % result_.plan.log_every == 0;
      if (is_due && !log(run, ending && is_over(*ending))) return StopReason::diverged;
      if (ending || is_outgrown) return ending;
      run.advance();
    }
  }

  // False if the loss is not finite.
  bool log(StageRun& run, bool is_last) {
    LogEntry entry = run.measure(is_last);
    entry.seconds = clock_.seconds();
    if (logged_ != entry.step) observer_.on_log(entry);
    const bool is_finite = std::isfinite(entry.loss.total);
    if (is_finite || !logged_) result_.last = entry;
    if (is_finite) state_ = run.state();
    logged_ = entry.step;
    return is_finite;
  }

  const Pinn& pinn_;
  const Dataset& dataset_;
  const Device& device_;
  TrainingState& state_;
  const Observer& observer_;
  Stopwatch clock_;
  TrainingResult result_;
  std::optional<int> logged_;  // the last step
};

}  // namespace

TrainingState initial_state(const Pinn& pinn) {
  const Problem& problem = pinn.problem();
  return {0,
          problem.model.width,
          pinn.model().parameters.initial_values(problem.training.seed),
          Vector(pinn.terms().size(), 1),
          {},
          std::vector<Vector>(problem.equations.size())};
}

TrainingResult train(const Pinn& pinn, const Dataset& dataset, const Device& device,
                     TrainingState& state, const Observer& observer) {
  const Problem& problem = pinn.problem();
  const int parameters = pinn.first_weighting_parameter();
  if (parameters > kMostForGaussNewton &&
      std::ranges::count(problem.training.stages, Stage::gauss_newton, &Stage::optimiser) > 0) {
    throw InputError(
        "{}: Gauss-Newton takes {} parameters at most, and the model has {}: make it narrower, or "
        "use SOAP",
        problem.file.string(), kMostForGaussNewton, parameters);
  }
  return Trainer(pinn, dataset, device, state, observer).run();
}

}  // namespace locres
