#include "physics/verdict.hpp"

#include <algorithm>

#include "engine/standard_errors.hpp"
#include "physics/growth.hpp"
#include "physics/noise.hpp"

namespace locres {
namespace {

constexpr int kFreshPoints = 5000, kUnseenRound = -1;
constexpr double kGoodResidual = 1e-4, kGoodShareOfNoise = 0.1;

constexpr double kSpike = 0.1;

// Observations may be missed by any amount that is noise, but by little else.
constexpr double kGoodMisfit = 1e-2, kLittleNoise = 0.25;

struct Miss {
  double size = 0;
  std::string what;

  void take_if_worse(double other, std::string other_what) {
    if (!std::isnan(size) && !(other <= size)) *this = {other, std::move(other_what)};
  }
};

std::string name_of(const PointSet& set, int residual) {
  const bool is_equation = set.terms[residual] == "residual";
  return is_equation ? fmt::format("equation {} {}", residual + 1, set.label)
                     : "the condition " + set.label;
}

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

  Miss law, observation;
  double good = kGoodResidual;
  for (const Residuals::Block& block : residuals.blocks()) {
    const double size = std::sqrt(block.squared_norm(r) / block.points) / block.factor;
    const PointSet& set = sets[block.pass];
    if (!set.is_observed) {
      law.take_if_worse(size, name_of(set, block.residual));
    } else if (block.term != 0 && noise[block.term] < kLittleNoise) {
      observation.take_if_worse(size, "the points " + set.label);
    } else if (block.term != 0) {
      good = std::max(good, kGoodShareOfNoise * size);
    }
  }

  // An equation may be singular there.
  const double at_the_start = residual_at_the_start(solution, dataset);
  if (std::isfinite(at_the_start) && at_the_start > kSpike && law.size <= good)
    law = {at_the_start, "an equation at the first time"};

  const char* unit = pinn.problem().scales_equations ? " of their typical size" : ", unscaled";
  if (!(law.size <= good)) {
    return {law.size, false,
            fmt::format("not converged: on fresh points, {} is off by {:.1e}{}", law.what, law.size,
                        pinn.problem().scales_equations ? " of its typical size" : unit)};
  }
  if (!(observation.size <= kGoodMisfit)) {
    return {
        law.size, false,
        fmt::format("not converged: the equations hold, but {} are missed by {:.1e}{}, and that "
                    "does not look like noise",
                    observation.what, observation.size, unit)};
  }
  return {law.size, true,
          fmt::format("converged: on fresh points, the equations and conditions hold to {:.1e}{}",
                      law.size, unit)};
}

Vector unknown_errors(const Solution& solution, const Dataset& dataset,
                      const TrainingState& state) {
  const Pinn& pinn = solution.pinn();
  const Problem& problem = pinn.problem();
  if (problem.mask(Variable::unknown_number) == 0 ||
      std::ranges::none_of(dataset.sets, &PointSet::is_observed) ||
      problem.training.stages.at(state.stage.index).optimiser != Stage::gauss_newton) {
    return {};
  }
  const Tensor& parameters = solution.parameters();
  const std::vector<PointSet> sets = denser(dataset.sets, pinn, state.densities);
  const Loss loss = pinn.loss(sets, upload_points(sets, state, 0, parameters.device()));
  return pinn.unknown_errors(state.parameters, standard_errors(pinn.model(), loss, parameters,
                                                               problem.training.random("signs")));
}

}  // namespace locres
