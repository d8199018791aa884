#include "engine/optimisers/gauss_newton.hpp"

namespace locres {
namespace {

constexpr double kFirstDamping = 1, kLeastDamping = 1e-20;
constexpr int kMostTries = 50;  // which raise the damping 1e30 times
constexpr int kMostCorrections = 16;

// Each step undoes some of a ridge, so we damp by the noise's ridge times the steps of a run. This
// keeps noise from being fitted, and vanishes with r on clean data.
constexpr double kNoiseDamping = 100;

// A term of a few points, such as an initial value, would otherwise pass for very noisy.
constexpr int kFewestNoisyPoints = 50;

// Anderson's mixing. Of all combinations of the moves made so far, it finds the one that would
// cancel most of a miss.
class Mixer {
 public:
  void remember(Vector move, Vector effect) {
    for (const Move& other : moves_) {
      const double overlap = dot(effect, other.effect);
      move = moved(std::move(move), -overlap, other.parameters);
      effect = moved(std::move(effect), -overlap, other.effect);
    }
    const double inverse = 1 / std::sqrt(squared_norm(effect));
    moves_.push_back({scaled(std::move(move), inverse), scaled(std::move(effect), inverse)});
  }

  Vector cancel(const Vector& miss, Vector parameters) const {
    for (const Move& move : moves_)
      parameters = moved(std::move(parameters), -dot(miss, move.effect), move.parameters);
    return parameters;
  }

 private:
  struct Move {
    Vector parameters, effect;  // the effects on r are orthonormal
  };
  std::vector<Move> moves_;
};

}  // namespace

double noise_ridge(Residuals& residuals, const Vector& r, const Vector& noise) {
  const Vector inverse_counts = residuals.loss().inverse_counts();
  double sum = 0;
  for (const Residuals::Block& block : residuals.blocks()) {
    const double share =
        noise[block.term] * std::min(inverse_counts[block.term], 1.0 / kFewestNoisyPoints);
    sum += share * block.squared_norm(r);
  }
  return sum;
}

GaussNewton::GaussNewton(const Model& model, Loss loss, Tensor parameters, const Vector& noise,
                         const State& state)
    : parameters_(std::move(parameters)),
      residuals_(model, std::move(loss), parameters_),
      equations_(model, residuals_, parameters_),
      noise_(noise),
      damping_(state.empty() ? kFirstDamping : state.at(0).at(0)) {}

GaussNewton::Trial GaussNewton::evaluate(Vector parameters) {
  parameters_.assign(parameters);
  Vector r = residuals_.values();
  const double loss = squared_norm(r);
  return {std::move(parameters), std::move(r), loss};
}

// It leaves the parameters at the start.
Vector GaussNewton::step_against(const Vector& miss, const Trial& start) {
  parameters_.assign(start.parameters);
  return scaled(equations_.solve(miss), -1);
}

GaussNewton::Trial GaussNewton::propose(const Trial& start) {
  const Vector v = step_against(start.r, start);
  const Vector aim = moved(start.r, 1, residuals_.push_forward(v));
  const double promise = start.loss - squared_norm(aim);
  Trial best = evaluate(moved(start.parameters, 1, v));

  Mixer mixer;
  for (int left = kMostCorrections - 1; left >= 0; --left) {
    const Vector miss = moved(best.r, -1, aim);
    if (squared_norm(miss) < 0.1 * promise) break;
    const Vector correction = step_against(miss, start);
    Trial next = evaluate(moved(best.parameters, 1, correction));
    mixer.remember(correction, moved(next.r, -1, best.r));
    if (Trial mixed = evaluate(mixer.cancel(miss, best.parameters)); mixed.loss < next.loss)
      next = std::move(mixed);

    const double fall = next.loss / best.loss;
    if (fall < 1) best = std::move(next);
    const bool can_succeed = fall < 1 && best.loss * std::pow(fall, left) < start.loss;
    if (!can_succeed) break;
  }
  return best;
}

bool GaussNewton::step() {
  const Trial start = evaluate(parameters_.values());
  const Vector gradient = residuals_.pull_back(start.r);
  if (!std::isfinite(squared_norm(gradient))) {
    parameters_.assign(moved(start.parameters, -1, gradient));  // as Adam would: the run diverges
    return false;
  }
  equations_.linearise();
  double damping = std::max(damping_, kNoiseDamping * noise_ridge(residuals_, start.r, noise_));
  for (int tries = 0; tries < kMostTries; ++tries, damping *= 4) {
    if (!equations_.factorise(damping)) continue;
    const Trial trial = propose(start);
    if (!(trial.loss < start.loss)) continue;
    parameters_.assign(trial.parameters);
    damping_ = std::max(damping / 3, kLeastDamping);
    return true;
  }
  parameters_.assign(start.parameters);
  return false;
}

}  // namespace locres
