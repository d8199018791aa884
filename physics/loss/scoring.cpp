#include "physics/loss/scoring.hpp"

#include <algorithm>

namespace locres {

Scorer::Scorer(const Pinn& pinn, const Samples& reference, const Tensor& parameters)
    : reference_(reference),
      up_to_constant_(pinn.problem().reference.up_to_constant),
      predict_(pinn, expressions_of(reference.quantities), reference.place, parameters) {}

std::vector<Score> Scorer::score(int most) {
  const std::size_t count = std::min(most, reference_.count()),
                    width = reference_.quantities.size();
  const auto order = reference_.even_order();
  const auto sample = [&](std::size_t k) { return most < reference_.count() ? order(k) : k; };
  const std::vector<double> predicted =
      predict_(count, [&](std::size_t k) { return reference_.point(sample(k)); });

  std::vector<Score> scores;
  for (std::size_t q = 0; q < width; ++q) {
    const auto for_each_pair = [&](auto body) {
      for (std::size_t k = 0; k < count; ++k) {
        const double expected = reference_.value(sample(k), q);
        if (!std::isnan(expected)) body(predicted[k * width + q], expected);
      }
    };
    const std::string& name = reference_.quantities[q].name;
    const double centred = std::ranges::count(up_to_constant_, name) > 0 ? 1 : 0;
    double pairs = 0, found_sum = 0, expected_sum = 0;
    for_each_pair([&](double found, double expected) {
      ++pairs, found_sum += centred * found, expected_sum += centred * expected;
    });
    double errors = 0, norm = 0, max = 0;
    for_each_pair([&](double found, double expected) {
      const double error = std::abs(found - expected - (found_sum - expected_sum) / pairs);
      errors += error * error;
      norm += std::pow(expected - expected_sum / pairs, 2);
      max = std::max(max, error);
    });
    const double relative = std::sqrt(errors / (norm > 0 ? norm : pairs));
    scores.push_back({name, relative, std::isnan(relative) ? relative : max});
  }
  return scores;
}

}  // namespace locres
