#include "physics/stage_run.hpp"

#include <chrono>
#include <numeric>
#include <utility>

namespace locres {
namespace {

constexpr int kPointsToLog = 4096;

// Gauss-Newton looks at its loss this often, which by default is whenever the points are fresh.
constexpr int kWatchEvery = 10;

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

}  // namespace

StageRun::StageRun(const Pinn& pinn, const Dataset& dataset, const Device& device,
                   const TrainingState& state)
    : pinn_(pinn),
      dataset_(dataset),
      stage_(pinn.problem().training.stages.at(state.stage.index)),
      memory_(state.stage),
      step_(state.step),
      rounds_(dataset.sets.size()),
      points_(upload_points(pinn, dataset, device, state)),
      parameters_(pinn.upload(state.parameters, device, stage_.precision)),
      loss_(pinn.model(), make_loss(), parameters_) {
  const Problem& problem = pinn.problem();
  if (stage_.optimiser == Stage::adam) {
    adam_.emplace(parameters_,
                  AdamSchedule{stage_.rate, problem.training.weighting.rate,
                               pinn.first_weighting_parameter(), stage_.steps, stage_.decay},
                  memory_.adam);
    descend_ = loss_.followed_by([this] { adam_->step(loss_.gradient()); });
  } else {
    gauss_newton_.emplace(pinn.model(), make_loss(), parameters_, memory_.damping);
  }
  for (std::size_t i = 0; i < problem.equations.size() && problem.training.refinement.add > 0;
       ++i) {
    refinements_.emplace_back(pinn, dataset.sets[i], parameters_);
  }
  if (dataset.reference.count() > 0) scorer_.emplace(pinn, dataset.reference, parameters_);
}

Loss StageRun::make_loss() const {
  std::vector<Loss::Pass> passes;
  for (const PointSet& set : dataset_.sets)
    passes.push_back(pinn_.pass(set, points_[passes.size()]));
  return pinn_.loss(std::move(passes));
}

void StageRun::refine() {
  if (!pinn_.problem().training.refinement.is_due(step_)) return;
  parameters_.device()->wait();
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t i = 0; Refinement& refinement : refinements_)
    refinement.refine(step_, *points_[i++]);
  parameters_.device()->wait();
  refinement_seconds_ +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  has_gradient_ = is_stuck_ = false;
}

void StageRun::draw_points() {
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const int round = dataset_.sets[i].round_at(step_);
    if (std::exchange(rounds_[i], round) == round) continue;
    dataset_.sets[i].overwrite(*points_[i], round);
    is_stuck_ = false;
  }
}

void StageRun::watch_progress() {
  constexpr double progress = 0.9;
  draw_points();
  loss_.run();
  const std::vector<double> terms = loss_.value().terms;
  const double loss = std::reduce(terms.begin(), terms.end());
  if (loss < std::max(progress * memory_.best_loss, stage_.tolerance)) {
    memory_.best_loss = loss;
    memory_.best_step = step_;
  }
}

void StageRun::advance() {
  refine();
  draw_points();
  const bool has_gradient = std::exchange(has_gradient_, false);
  if (adam_) has_gradient ? adam_->step(loss_.gradient()) : descend_();
  if (gauss_newton_ && !is_stuck_) is_stuck_ = !gauss_newton_->step();
  ++step_;
  if (gauss_newton_ && step_ % kWatchEvery == 0) watch_progress();
}

std::optional<StopReason> StageRun::ending() const {
  const int taken = step_ - memory_.first_step;
  const int idle = step_ - std::max(memory_.best_step, memory_.first_step);
  if (gauss_newton_ && memory_.best_loss < stage_.tolerance) return StopReason::converged;
  if (gauss_newton_ && idle >= std::max(100, taken / 4)) return StopReason::stalled;
  return taken >= stage_.steps ? std::optional(StopReason::finished) : std::nullopt;
}

LogEntry StageRun::measure(bool is_last) {
  draw_points();
  loss_.run();
  has_gradient_ = true;
  LogEntry entry{step_, memory_.index, loss_.value(), pinn_.unknowns(parameters_.values()), {}, {}};
  if (scorer_) entry.scores = is_last ? scorer_->score() : scorer_->score(kPointsToLog);
  for (const Parameter& parameter : pinn_.model().parameters.list()) {
    if (!parameter.name.ends_with(".weight")) continue;
    double squares = 0;
    for (const double g : parameter.view(loss_.gradient()).values()) squares += g * g;
    entry.gradient_norms.emplace_back(parameter.name, std::sqrt(squares));
  }
  return entry;
}

TrainingState StageRun::state() const {
  TrainingState state{step_, parameters_.values(), memory_, {}};
  if (adam_) state.stage.adam = adam_->state();
  if (gauss_newton_) state.stage.damping = gauss_newton_->damping();
  for (std::size_t i = 0; i < pinn_.problem().equations.size(); ++i) {
    const int first = dataset_.sets[i].count;
    state.added_points.push_back(
        points_[i]->rows().rows(first, points_[i]->count() - first).values());
  }
  return state;
}

}  // namespace locres
