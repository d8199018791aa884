// The order that top-m selection uses on every device.
#pragma once

#include <bit>

#include "kernels/portable.hpp"

namespace locres {

// Appends to `chosen` the rows with the `m` highest scores, in their original order. Of equal
// scores the lower index wins, and NaN ranks last.
struct TopM {
  const double* scores = nullptr;
  const double* rows = nullptr;  // count × columns
  int count = 0;
  int columns = 0;
  int m = 0;  // from 1 to count
  double* chosen = nullptr;
};

// An integer that sorts as the score does. IEEE numbers are sign and magnitude, so flipping every
// bit of a negative one, and the sign of a positive one, puts them in order.
LOCRES_RULE std::uint64_t rank_key(double score) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  if (score != score) return 0;
  const auto bits = std::bit_cast<std::uint64_t>(score == 0 ? 0.0 : score);  // −0 ties with +0
  return (bits & sign) != 0 ? ~bits : bits | sign;
}

}  // namespace locres
