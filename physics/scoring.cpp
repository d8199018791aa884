#include "physics/scoring.hpp"

namespace locres {

Scorer::Scorer(const Pinn& pinn, const Samples& reference, const Tensor& parameters)
    : reference_(reference),
      prediction_(pinn.model(),
                  std::make_shared<Points>(parameters.device(), pinn.problem().domain.dimensions(),
                                           reference.coordinates),
                  pinn.equations(expressions_of(reference.quantities)),
                  static_cast<int>(reference.quantities.size()), parameters) {}

std::vector<Score> Scorer::score() {
  const std::vector<double> predicted = prediction_.run().values();
  std::vector<Score> scores;
  for (const Quantity& quantity : reference_.quantities) {
    double errors = 0, norm = 0, max = 0;
    for (std::size_t i = scores.size(); i < predicted.size(); i += reference_.quantities.size()) {
      const double expected = reference_.values[i], error = std::abs(predicted[i] - expected);
      if (std::isnan(expected)) continue;
      errors += error * error;
      norm += expected * expected;
      max = std::max(max, error);
    }
    scores.push_back({quantity.name, std::sqrt(errors / norm), std::isnan(errors) ? errors : max});
  }
  return scores;
}

}  // namespace locres
