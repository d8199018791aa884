#include "physics/geometry/unit_points.hpp"

#include <boost/random/sobol.hpp>
#include <numeric>

namespace locres {
namespace {

// Each axis is cut into `block` strata, which are dealt out in a shuffled order of its own.
std::function<Point()> latin_points(int dimensions, int block, Random& random) {
  std::vector<int> strata(block);
  std::iota(strata.begin(), strata.end(), 0);
  return [decks = std::vector(dimensions, strata), block, dealt = 0, &random]() mutable {
    Point point{};
    for (std::size_t axis = 0; axis < decks.size(); ++axis) {
      std::swap(decks[axis][dealt], decks[axis][dealt + random.below(block - dealt)]);
      point[axis] = (decks[axis][dealt] + random.uniform()) / block;
    }
    dealt = (dealt + 1) % block;
    return point;
  };
}

// XOR with random bits makes each seed's points different, and leaves them as evenly spread.
std::function<Point()> sobol_points(int dimensions, Random& random) {
  using Engine = boost::random::sobol_engine<std::uint32_t, 32>;
  std::vector<std::uint32_t> shifts(dimensions);
  for (std::uint32_t& shift : shifts) shift = static_cast<std::uint32_t>(random.uniform() * 0x1p32);
  // Boost leaves out the sequence's first point, the origin.
  return [engine = Engine(dimensions), shifts, is_first = true]() mutable {
    Point point{};
    for (std::size_t axis = 0; axis < shifts.size(); ++axis) {
      point[axis] = (((is_first ? 0 : engine()) ^ shifts[axis]) + 0.5) * 0x1p-32;
    }
    is_first = false;
    return point;
  };
}

}  // namespace

std::function<Point()> unit_points(Sampler sampler, int dimensions, int block, Random& random) {
  if (sampler == Sampler::latin) return latin_points(dimensions, block, random);
  if (sampler == Sampler::sobol) return sobol_points(dimensions, random);
  return [dimensions, &random] {
    Point point{};
    for (int axis = 0; axis < dimensions; ++axis) point[axis] = random.uniform();
    return point;
  };
}

}  // namespace locres
