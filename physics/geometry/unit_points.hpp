#pragma once

#include "engine/support/random.hpp"
#include "physics/geometry/box.hpp"

namespace locres {

enum class Sampler : std::uint8_t { uniform, latin, sobol };

// An endless run of points in the unit cube. Each `block` of Latin points is one hypercube. The
// function keeps a reference to `random`.
std::function<Point()> unit_points(Sampler sampler, int dimensions, int block, Random& random);

}  // namespace locres
