#include "physics/training/stage_run.hpp"

#include "engine/optimisers/balance.hpp"
#include "engine/optimisers/normal_equations.hpp"
#include "physics/training/fault.hpp"
#include "physics/training/growth.hpp"
#include "physics/training/noise.hpp"

namespace locres {
namespace {

constexpr int kPointsToLog = 4096;

// Gauss-Newton gets these steps, however dear many observations make them.
constexpr int kFewestSteps = 150;

// The equations' share starts small, so that conditions and data first lead the network and the
// unknowns into the right valley. Later it is the largest. The equations are also what keeps noise
// out of the answer, so a term gives way to them as it comes down to its noise.
Vector wanted_shares(const TrainingState& state, const Stage& stage) {
  constexpr double rising_steps = 30;
  const bool is_rising = stage.is_gauss_newton() && state.step < rising_steps;
  Vector shares(state.densities.size(), 1);
  shares.front() = 3 * (is_rising ? std::pow(1e-3, 1 - state.step / rising_steps) : 1);
  for (std::size_t i = 0; const double noise : state.stage.noise)
    shares[i++] /= 1 + 30 * std::pow(noise, 4);
  return shares;
}

// A balance takes about a dozen gradients.
int steps_between_balances(const Stage& stage) {
  return stage.is_gauss_newton() ? Watch::kEvery : 200;
}

}  // namespace

StageRun::StageRun(const Pinn& pinn, const TrainingSettings& training, const Dataset& dataset,
                   const Device& device, const TrainingState& state, const Budget& budget)
    : pinn_(pinn.with_width(state.width)),
      training_(training),
      stage_(training.stages.at(state.stage.index)),
      budget_(budget),
      state_(state),
      sets_(until(stage_.window_at(age()), denser(dataset.sets, pinn_, state.densities),
                  pinn_.problem().domain)),
      refinement_(training.refinement.denser(state.densities.front())),
      points_(upload_points(sets_, state, static_cast<int>(refinement_.total(training.steps())),
                            device)),
      parameters_(pinn_.upload(state.parameters, device, stage_.precision)),
      loss_(pinn_.model(), pinn_.loss(sets_, points_), parameters_),
      optimiser_(make_optimiser()),
      watch_(pinn_, training, budget, state_) {
  for (std::size_t i = 0; i < pinn_.problem().equations.size() && refinement_.add > 0; ++i) {
    refinements_.emplace_back(pinn_, refinement_, sets_[i], parameters_);
  }
  if (training.weighting.kind == WeightingSettings::balanced || stage_.is_gauss_newton()) {
    unweighted_ = std::make_unique<Residuals>(
        pinn_.model(), pinn_.loss(without_weights(sets_), points_), parameters_);
  }
  if (dataset.reference.count() > 0) scorer_.emplace(pinn_, dataset.reference, parameters_);
}

int StageRun::age() const {
  int steps = taken();
  for (int i = state_.stage.index; training_.stages[i].continues; --i)
    steps += training_.stages[i - 1].steps;
  return steps;
}

std::unique_ptr<Optimiser> StageRun::make_optimiser() {
  // The schedule goes by the optimiser's count of steps. The decay covers the same steps as ever.
  const int last = std::max(stage_.planned() + state_.stage.optimiser_lead, 1);
  const AdamSchedule schedule{stage_.rate / std::pow(4, state_.stage.retreats),
                              training_.weighting.rate,
                              pinn_.first_weighting_parameter(),
                              last,
                              stage_.decay * (1.0 * stage_.planned() / last),
                              stage_.warmup};
  return optimiser_named(stage_.optimiser)
      .make({pinn_.model(), loss_, parameters_, schedule, state_.stage.noise,
             state_.stage.optimiser});
}

double StageRun::step_operations() const {
  if (!stage_.is_gauss_newton()) return 0;
  double residuals = 0;
  for (std::size_t i = 0; i < sets_.size(); ++i)
    residuals += 1.0 * points_[i]->count() * std::ssize(sets_[i].terms);
  return NormalEquations::operations(residuals, parameters_.shape().columns);
}

LossValue StageRun::evaluate() {
  loss_.run();
  return loss_.value();
}

void StageRun::on_new_loss() {
  optimiser_->on_new_loss();
  is_stuck_ = false;
}

void StageRun::redraw() {
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const int round = sets_[i].round_at(step());
    if (round == sets_[i].round_at(step() - 1)) continue;
    sets_[i].overwrite(*points_[i], round);
    on_new_loss();
  }
}

void StageRun::refine() {
  if (!refinement_.is_due(step())) return;
  parameters_.device()->wait();
  state_.refinement_seconds += seconds_of([&] {
    for (std::size_t i = 0; Refinement& each : refinements_) each.refine(step(), *points_[i++]);
    parameters_.device()->wait();
  });
  on_new_loss();
}

void StageRun::balance() {
  const Vector shares = wanted_shares(state_, stage_);
  const Tensor weights = pinn_.model().parameters.list().back().view(parameters_);
  weights.assign(balanced_weights(*unweighted_, weights.values(), shares, step() == 0 ? 1 : 0.5,
                                  training_.random(fmt::format("balance {}", step()))));
  on_new_loss();
}

// It draws the points that are due, on the way.
void StageRun::look() {
  Watch::Look seen{evaluate(), {}, step_operations(), std::vector<bool>(pinn_.terms().size())};
  redraw();
  seen.fresh = evaluate();
  for (const PointSet& set : sets_) {
    if (set.is_sampled && set.count > 0)
      seen.is_sampled[pinn_.term_index(set.terms.front())] = true;
  }
  const Vector densities = state_.densities;
  state_.stage.ending = watch_.look(seen);
  is_outgrown_ = state_.densities != densities || state_.width != pinn_.problem().model.width;
}

void StageRun::advance() {
  refine();
  weigh_terms();
  take_step();
}

void StageRun::weigh_terms() {
  if (stage_.is_gauss_newton() && age() % Watch::kEvery == 0)
    state_.stage.noise = noise_shares(*unweighted_, sets_, pinn_.problem().domain);
  const bool is_balanced = training_.weighting.kind == WeightingSettings::balanced;
  if (is_balanced && age() % steps_between_balances(stage_) == 0) balance();
}

void StageRun::take_step() {
  if (!is_stuck_) is_stuck_ = !optimiser_->step();
  const double window = stage_.window_at(age());
  state_.stage.operations += step_operations();
  ++state_.step;

  is_outgrown_ = stage_.window_at(age()) != window;
  const bool is_watched = stage_.is_gauss_newton() && window == 1;
  if (is_watched && step() % Watch::kEvery == 0) {
    look();
  } else {
    redraw();
  }
  const bool has_fixed_points =
      std::ranges::none_of(sets_, &PointSet::redraw_every) && refinement_.add == 0;
  if (is_stuck_ && has_fixed_points && window == 1 && !state_.stage.ending)
    state_.stage.ending = StopReason::stalled;
}

// Refinement may bring in the bad point. Balancing on it would spoil the weights, and so hide it.
std::string StageRun::first_fault(int last_step) {
  for (; is_finite(loss_) && step() < last_step; take_step()) {
    refine();
    if (!is_finite(loss_)) break;
    weigh_terms();
  }
  return fmt::format("at step {}, {}", step(), find_fault(pinn_, sets_, points_, parameters_));
}

std::optional<StopReason> StageRun::ending() const {
  if (state_.stage.ending) return state_.stage.ending;
  const bool is_spent = taken() >= stage_.steps ||
                        (state_.stage.operations >= stage_.operations && taken() >= kFewestSteps) ||
                        budget_.seconds_left() <= 0;
  return is_spent ? std::optional(StopReason::finished) : std::nullopt;
}

LogEntry StageRun::measure(bool is_last) {
  LogEntry entry{.step = step(),
                 .stage = state_.stage.index,
                 .spent = state_.stage.operations / stage_.operations,
                 .parameters = parameters_.shape().columns,
                 .loss = evaluate(),
                 .unknowns = pinn_.unknowns(parameters_.values()),
                 .scores = {},
                 .gradient_norms = {}};
  for (const auto& points : points_) entry.points += points->count();
  if (scorer_) entry.scores = is_last ? scorer_->score() : scorer_->score(kPointsToLog);
  for (const Parameter& parameter : pinn_.model().parameters.list()) {
    if (!parameter.name.ends_with(".weight")) continue;
    entry.gradient_norms.emplace_back(
        parameter.name, std::sqrt(squared_norm(parameter.view(loss_.gradient()).values())));
  }
  return entry;
}

TrainingState StageRun::state() const {
  TrainingState state = state_;
  state.parameters = parameters_.values();
  if (state.width != pinn_.problem().model.width) {
    state.parameters = widened(state.parameters, pinn_.model().parameters,
                               pinn_.with_width(state.width).model().parameters,
                               training_.random(fmt::format("widen {}", step())).below(kMaxSteps));
  }
  state.stage.optimiser = optimiser_->state();
  state.added_points.clear();
  for (std::size_t i = 0; i < pinn_.problem().equations.size(); ++i) {
    const int first = sets_[i].count;
    state.added_points.push_back(
        points_[i]->rows().rows(first, points_[i]->count() - first).values());
  }
  return state;
}

}  // namespace locres
