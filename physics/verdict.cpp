#include "physics/verdict.hpp"

#include <algorithm>

#include "engine/optimisers/standard_errors.hpp"
#include "physics/training/growth.hpp"
#include "physics/training/noise.hpp"

namespace locres {
namespace {

constexpr int kFreshPoints = 5000, kUnseenRound = -1;
constexpr double kGoodResidual = 1e-4, kGoodShareOfNoise = 0.1;

constexpr double kSpike = 0.1;

// Observations may be missed by any amount that is noise, but by little else.
constexpr double kGoodMisfit = 1e-2, kLittleNoise = 0.25;
constexpr int kEnoughToTell = 30;

struct Miss {
  double size = 0;
  std::string what;

  void take_if_worse(double other, std::string other_what) {
    if (!std::isnan(size) && !(other <= size)) *this = {other, std::move(other_what)};
  }
};

// A network can meet its initial conditions by a spike too thin for any fresh point to hit, and
// then follow another solution. The equations at the first time itself show that.
double residual_at_the_start(const Solution& solution, const Dataset& dataset) {
  const Problem& problem = solution.problem();
  const auto start = std::ranges::find_if(problem.conditions, &Condition::is_initial);
  if (start == problem.conditions.end() || !problem.equations.front().in.empty()) return 0;
  const PointSet inside = without_weights({dataset.sets.front()}).front();
  const std::vector<Site> sites = start->place.survey();
  const Vector r =
      Predictor(solution.pinn(), inside.residuals, problem.interior, solution.parameters())(
          sites.size(), [&](std::size_t i) { return sites[i].point; });
  return std::sqrt(squared_norm(r) / std::ssize(r));
}

}  // namespace

Verdict judge(const Solution& solution, const Dataset& dataset) {
  const Pinn& pinn = solution.pinn();
  std::vector<PointSet> sets = without_weights(dataset.sets);
  std::vector<std::shared_ptr<Points>> points;
  for (PointSet& set : sets) {
    if (set.is_sampled) set.count = kFreshPoints;
    points.push_back(
        set.upload(solution.parameters().device(), 0, set.is_sampled ? kUnseenRound : 0));
  }
  Residuals residuals(pinn.model(), pinn.loss(sets, points), solution.parameters());
  const Vector r = residuals.values(), noise = noise_shares(residuals, sets, pinn.problem().domain);

  Miss law, misfit, scatter;
  for (const Residuals::Block& block : residuals.blocks()) {
    const PointSet& set = sets[block.pass];
    int values = 0;  // an empty cell gives zero
    for (int i = 0; i < block.points; ++i) values += set.is_observed && r[block[i]] == 0 ? 0 : 1;
    const double size = std::sqrt(block.squared_norm(r) / std::max(values, 1)) / block.factor;
    if (!set.is_observed) {
      law.take_if_worse(size, set.name_of(block.residual));
    } else if (block.term != 0) {
      const bool may_be_noise = noise[block.term] >= kLittleNoise;
      if (may_be_noise) scatter.take_if_worse(size, "");
      if (may_be_noise && values >= kEnoughToTell) continue;
      misfit.take_if_worse(
          size, fmt::format("the points {} are missed by {:.1e}, {}", set.label, size,
                            may_be_noise ? "and are too few to tell whether that is noise"
                                         : "which does not look like noise"));
    }
  }
  const double good = std::max(kGoodResidual, kGoodShareOfNoise * scatter.size);
  // An equation may be singular there.
  const double at_the_start = residual_at_the_start(solution, dataset);
  if (std::isfinite(at_the_start) && at_the_start > kSpike && law.size <= good)
    law = {at_the_start, "an equation at the first time"};

  const char* unit = pinn.problem().scales_equations ? " of the typical size" : ", unscaled";
  if (!(law.size <= good)) {
    return {law.size, false, false,
            fmt::format("not converged: on fresh points, {} is off by {:.1e}{}", law.what, law.size,
                        unit)};
  }
  if (!(misfit.size <= kGoodMisfit))
    return {law.size, true, false, "not converged: the equations hold, but " + misfit.what};
  return {law.size, true, true,
          fmt::format("converged: on fresh points, the equations and conditions hold to {:.1e}{}{}",
                      law.size, unit,
                      scatter.size > 0
                          ? fmt::format("; the observations scatter by {:.1e}", scatter.size)
                          : "")};
}

Vector unknown_errors(const Solution& solution, const Dataset& dataset,
                      const TrainingState& state) {
  const Pinn& pinn = solution.pinn();
  const Problem& problem = pinn.problem();
  const auto unknowns = std::ssize(problem.of_kind(Variable::unknown_number));
  std::int64_t observations = 0;
  for (const PointSet& set : dataset.sets) observations += set.is_observed ? set.count : 0;
  // With no observations to spare, a fit leaves nothing to show how noisy they are.
  if (unknowns == 0 || observations < unknowns + 3 ||
      !problem.training.stages.at(state.stage.index).is_gauss_newton()) {
    return {};
  }
  const Tensor parameters =
      pinn.upload(state.parameters, solution.parameters().device(), Precision::f64);
  const std::vector<PointSet> sets = denser(dataset.sets, pinn, state.densities);
  const Loss loss = pinn.loss(sets, upload_points(sets, state, 0, parameters.device()));
  return pinn.unknown_errors(state.parameters, standard_errors(pinn.model(), loss, parameters,
                                                               problem.training.random("signs")));
}

}  // namespace locres
