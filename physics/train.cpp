#include "physics/train.hpp"

#include <algorithm>
#include <chrono>

#include "physics/refinement.hpp"

namespace locres {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

std::vector<std::shared_ptr<Points>> upload_points(const Pinn& pinn, const Dataset& dataset,
                                                   const Device& device,
                                                   const TrainingState& state) {
  const TrainingSettings& training = pinn.problem().training;
  PointSet interior = dataset.sets.front();
  const auto capacity = interior.count() + training.refinement.total(training.steps());
  interior.rows.insert(interior.rows.end(), state.added_points.begin(), state.added_points.end());

  std::vector points{interior.upload(device, static_cast<int>(capacity) - interior.count())};
  while (points.size() < dataset.sets.size())
    points.push_back(dataset.sets[points.size()].upload(device));
  return points;
}

// One stage on the device. Between logged steps, nothing here waits for it.
class StageRun {
 public:
  StageRun(const Pinn& pinn, const Dataset& dataset, const Device& device, const Stage& stage,
           const TrainingState& state)
      : pinn_(pinn),
        dataset_(dataset),
        step_(state.step),
        points_(upload_points(pinn, dataset, device, state)),
        parameters_(pinn.upload(state.parameters, device, stage.precision)),
        loss_(pinn.model(), make_loss(), parameters_),
        adam_(parameters_,
              {stage.rate, pinn.problem().training.weighting.rate, pinn.first_weighting_parameter(),
               stage.steps, stage.decay},
              state.adam) {
    if (pinn.problem().training.refinement.add > 0) refinement_.emplace(pinn, parameters_);
    if (dataset.reference.count > 0) scorer_.emplace(pinn, dataset.reference, parameters_);
  }

  int step() const { return step_; }

  // Returns the seconds that refinement took.
  double advance() {
    double seconds = 0;
    if (refinement_ && pinn_.problem().training.refinement.is_due(step_)) {
      wait();
      const Clock::time_point start = Clock::now();
      refinement_->refine(step_, *points_.front());
      wait();
      seconds = seconds_since(start);
    }
    loss_.run();
    adam_.step(loss_.gradient());
    ++step_;
    return seconds;
  }

  LogEntry measure() {
    loss_.run();
    LogEntry entry{step_, loss_.value(), pinn_.unknowns(parameters_.values()), {}, {}};
    if (scorer_) entry.scores = scorer_->score();
    for (const Parameter& parameter : pinn_.model().parameters.list()) {
      if (!parameter.name.ends_with(".weight")) continue;
      double squares = 0;
      for (const double g : parameter.view(loss_.gradient()).values()) squares += g * g;
      entry.gradient_norms.emplace_back(parameter.name, std::sqrt(squares));
    }
    return entry;
  }

  TrainingState state() const {
    const int first = dataset_.sets.front().count();
    const Points& interior = *points_.front();
    return {step_, parameters_.values(), adam_.state(),
            interior.rows().rows(first, interior.count() - first).values()};
  }

 private:
  Loss make_loss() const {
    std::vector<Loss::Pass> passes;
    for (const PointSet& set : dataset_.sets) {
      passes.push_back({points_[passes.size()], set.residuals, set.terms});
    }
    return pinn_.loss(std::move(passes));
  }

  void wait() const { parameters_.device()->wait(); }

  const Pinn& pinn_;
  const Dataset& dataset_;
  int step_;
  std::vector<std::shared_ptr<Points>> points_;
  Tensor parameters_;
  FusedLoss loss_;
  Adam adam_;
  std::optional<Refinement> refinement_;
  std::optional<Scorer> scorer_;
};

}  // namespace

TrainingState initial_state(const Pinn& pinn) {
  return {0, pinn.model().parameters.initial_values(pinn.problem().training.seed), {}, {}};
}

TrainingResult train(const Pinn& pinn, const Dataset& dataset, const Device& device,
                     TrainingState& state, const Observer& observer) {
  const TrainingSettings& training = pinn.problem().training;
  const Clock::time_point start = Clock::now();
  TrainingResult result;
  bool has_logged = false;

  const auto log = [&](StageRun& run) {
    if (has_logged && result.last.step == run.step()) return;
    const LogEntry entry = run.measure();
    observer.on_log(entry);
    const bool finite = std::isfinite(entry.loss.total);
    if (finite || !has_logged) result.last = entry;
    if (finite) state = run.state();
    if (!finite) result.stop_reason = StopReason::diverged;
    has_logged = true;
  };
  const auto going = [&] { return result.stop_reason == StopReason::finished; };

  int stage_end = 0;
  for (const Stage& stage : training.stages) {
    stage_end += stage.steps;
    if (state.step > stage_end || !going()) continue;
    if (state.step == stage_end - stage.steps) state.adam = {};
    StageRun run(pinn, dataset, device, stage, state);
    log(run);
    while (going() && run.step() < stage_end) {
      if (observer.should_stop(run.step())) {
        result.stop_reason = StopReason::interrupted;
      } else {
        result.refinement_seconds += run.advance();
        ++result.steps_run;
      }
      if (!going() || run.step() % training.log_every == 0 || run.step() == stage_end) log(run);
    }
  }
  result.seconds = seconds_since(start);
  return result;
}

}  // namespace locres
