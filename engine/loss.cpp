#include "engine/loss.hpp"

#include <algorithm>

namespace locres {

std::vector<double> Loss::inverse_counts() const {
  std::vector<double> inverses;
  for (int term = 0; term < term_count; ++term) {
    double count = 0;
    for (const Pass& pass : passes) {
      if (std::ranges::count(pass.terms, term) > 0) count += pass.points->count();
    }
    inverses.push_back(count > 0 ? 1 / count : 0);
  }
  return inverses;
}

}  // namespace locres
