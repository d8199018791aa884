#include "physics/train.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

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
  const auto room = static_cast<int>(training.refinement.total(training.steps()));
  std::vector<std::shared_ptr<Points>> points;
  for (std::size_t i = 0; i < dataset.sets.size(); ++i) {
    const bool is_refined = i < pinn.problem().equations.size();
    points.push_back(dataset.sets[i].upload(device, is_refined ? room : 0));
    if (i < state.added_points.size()) points.back()->append(state.added_points[i]);
  }
  return points;
}

// One stage on the device. Between logged steps, only fresh points go to it, and nothing comes
// back.
class StageRun {
 public:
  StageRun(const Pinn& pinn, const Dataset& dataset, const Device& device, const Stage& stage,
           const TrainingState& state)
      : pinn_(pinn),
        dataset_(dataset),
        step_(state.step),
        rounds_(dataset.sets.size()),
        points_(upload_points(pinn, dataset, device, state)),
        parameters_(pinn.upload(state.parameters, device, stage.precision)),
        loss_(pinn.model(), make_loss(), parameters_),
        adam_(parameters_,
              {stage.rate, pinn.problem().training.weighting.rate, pinn.first_weighting_parameter(),
               stage.steps, stage.decay},
              state.adam),
        descend_(loss_.followed_by([this] { adam_.step(loss_.gradient()); })) {
    for (std::size_t i = 0; i < pinn.problem().equations.size(); ++i) {
      if (pinn.problem().training.refinement.add == 0) break;
      refinements_.emplace_back(pinn, dataset.sets[i], parameters_);
    }
    if (dataset.reference.count() > 0) scorer_.emplace(pinn, dataset.reference, parameters_);
  }

  int step() const { return step_; }

  // Returns the seconds that refinement took.
  double advance() {
    double seconds = 0;
    if (pinn_.problem().training.refinement.is_due(step_)) {
      wait();
      const Clock::time_point start = Clock::now();
      for (std::size_t i = 0; Refinement& refinement : refinements_) {
        refinement.refine(step_, *points_[i++]);
      }
      wait();
      seconds = seconds_since(start);
      has_gradient_ = false;
    }
    draw_points();
    std::exchange(has_gradient_, false) ? adam_.step(loss_.gradient()) : descend_();
    ++step_;
    return seconds;
  }

  LogEntry measure(bool is_last) {
    draw_points();
    loss_.run();
    has_gradient_ = true;
    LogEntry entry{step_, loss_.value(), pinn_.unknowns(parameters_.values()), {}, {}};
    if (scorer_) entry.scores = is_last ? scorer_->score() : scorer_->score(kPointsToLog);
    for (const Parameter& parameter : pinn_.model().parameters.list()) {
      if (!parameter.name.ends_with(".weight")) continue;
      double squares = 0;
      for (const double g : parameter.view(loss_.gradient()).values()) squares += g * g;
      entry.gradient_norms.emplace_back(parameter.name, std::sqrt(squares));
    }
    return entry;
  }

  TrainingState state() const {
    TrainingState state{step_, parameters_.values(), adam_.state(), {}};
    for (std::size_t i = 0; i < pinn_.problem().equations.size(); ++i) {
      const int first = dataset_.sets[i].count;
      state.added_points.push_back(
          points_[i]->rows().rows(first, points_[i]->count() - first).values());
    }
    return state;
  }

 private:
  static constexpr int kPointsToLog = 4096;

  Loss make_loss() const {
    std::vector<Loss::Pass> passes;
    for (const PointSet& set : dataset_.sets)
      passes.push_back(pinn_.pass(set, points_[passes.size()]));
    return pinn_.loss(std::move(passes));
  }

  void draw_points() {
    for (std::size_t i = 0; i < points_.size(); ++i) {
      const PointSet& set = dataset_.sets[i];
      const int round = set.round_at(step_);
      if (std::exchange(rounds_[i], round) != round) set.overwrite(*points_[i], round);
    }
  }

  void wait() const { parameters_.device()->wait(); }

  const Pinn& pinn_;
  const Dataset& dataset_;
  int step_;
  std::vector<int> rounds_;  // of the points now on the device
  std::vector<std::shared_ptr<Points>> points_;
  Tensor parameters_;
  FusedLoss loss_;
  Adam adam_;
  Job descend_;
  bool has_gradient_ = false;  // of this step, left by `measure`
  std::deque<Refinement> refinements_;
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
    const bool is_new = !has_logged || result.last.step != run.step();
    const bool is_last =
        run.step() == training.steps() || result.stop_reason != StopReason::finished;
    if (!is_new && !is_last) return;
    const LogEntry entry = run.measure(is_last);
    if (is_new) observer.on_log(entry);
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
