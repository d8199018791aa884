#include "physics/training/watch.hpp"

#include <algorithm>

namespace locres {
namespace {

// A term is over-fitted if it is this many times larger on fresh points.
constexpr double kOverfitted = 3, kMorePoints = 1.25;

// What is left of the loss after three looks if it is slow, after five if it has stopped, and after
// three if it is at the noise.
constexpr double kSlow = 0.5, kStopped = 0.9, kSettled = 0.95;

// Within this factor of the tolerance, slow progress is not worth waiting for.
constexpr double kNearlyThere = 30;

// A wider network is worth its cost only if it gets this many steps.
constexpr double kStepsToPayOff = 60;

// Fresh points make the loss jump about, so each judgement rests on several looks.
double typical(std::span<const double> losses) {
  double sum = 0;
  for (const double loss : losses) sum += std::log(loss);
  return std::exp(sum / std::ssize(losses));
}

// The loss over the last `looks`, as a share of that over those before. Zero if it is too early.
double fall_over(std::span<const double> losses, std::size_t looks) {
  if (losses.size() < 2 * looks) return 0;
  return typical(losses.last(looks)) / typical(losses.last(2 * looks).first(looks));
}

double noise_share(const LossValue& loss, const Vector& noise) {
  double sum = 0;
  for (std::size_t i = 0; i < noise.size(); ++i) sum += noise[i] * loss.weights[i] * loss.terms[i];
  return sum / dot(loss.weights, loss.terms);
}

}  // namespace

std::optional<StopReason> Watch::look(const Look& look) {
  Vector& losses = state_.stage.losses;
  losses.push_back(std::reduce(look.fresh.terms.begin(), look.fresh.terms.end()));
  if (losses.back() < stage().tolerance) return StopReason::converged;

  const bool is_mostly_noise = noise_share(look.fresh, state_.stage.noise) > 0.6;
  if (is_mostly_noise && fall_over(losses, 3) > kSettled) return StopReason::noise;
  if (add_points(look) || is_mostly_noise) return {};

  const bool has_stopped =
      fall_over(losses, std::max<std::size_t>(5, losses.size() / 4)) > kStopped;
  const bool is_slow = has_stopped || fall_over(losses, 3) > kSlow;
  if (is_slow && losses.back() < kNearlyThere * stage().tolerance) return StopReason::converged;
  const bool has_growth_helped =
      is_slow && typical(std::span(losses).last(3)) < 0.3 * state_.stage.loss_before_growth;
  if (has_growth_helped && widen(look.step_operations)) return {};
  return has_stopped ? std::optional(StopReason::stalled) : std::nullopt;
}

bool Watch::add_points(const Look& look) {
  const auto& [trained, fresh, step_operations, is_sampled] = look;
  const Vector before = state_.densities;
  for (std::size_t i = 0; double& density : state_.densities) {
    const bool matters = fresh.terms[i] * fresh.weights[i] > 0.2 * dot(fresh.terms, fresh.weights);
    if (is_sampled[i] && matters && fresh.terms[i] > kOverfitted * trained.terms[i])
      density = std::min(density * kMorePoints, training_.growth.points);
    ++i;
  }
  return state_.densities != before;
}

// The equations' points keep pace with the parameters, so a step's cost grows with their cube.
bool Watch::widen(double step_operations) {
  const int width =
      std::min({state_.width + divide_up(state_.width, 3), training_.growth.width, stage().widest});
  if (width <= state_.width || pinn_.problem().architecture) return false;
  const double parameters = pinn_.with_width(width).model().parameters.size();
  const double ratio = parameters / pinn_.model().parameters.size();
  const double needed = kStepsToPayOff * step_operations * std::pow(ratio, 3);
  StageState& memory = state_.stage;
  const int steps_left = memory.first_step + stage().planned() - state_.step;
  if (parameters > kMostForGaussNewton || steps_left < kStepsToPayOff ||
      memory.operations + needed > training_.growth.operations) {
    return false;
  }
  memory.is_short_of_time |= !budget_.allows(needed, memory.operations);  // for good
  if (memory.is_short_of_time) return false;
  state_.width = width;
  state_.densities.front() = std::min(state_.densities.front() * ratio, training_.growth.points);
  memory.loss_before_growth = typical(std::span(memory.losses).last(3));
  memory.losses.clear();
  return true;
}

}  // namespace locres
