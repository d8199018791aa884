#pragma once

#include <cmath>
#include <limits>
#include <span>

namespace locres {

// ‖found − expected‖ / ‖expected‖. NaN if either holds a NaN, or if they differ in length.
inline double relative_difference(std::span<const double> found, std::span<const double> expected) {
  if (found.size() != expected.size()) return std::numeric_limits<double>::quiet_NaN();
  double differences = 0, norm = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    differences += (found[i] - expected[i]) * (found[i] - expected[i]);
    norm += expected[i] * expected[i];
  }
  return differences == 0 ? 0 : std::sqrt(differences / norm);
}

}  // namespace locres
