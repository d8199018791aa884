// How arrays of coordinates line up with an array of values.
#pragma once

#include "physics/data/source.hpp"

namespace locres {

// A row and a column are the same thing here, so dimensions of length one are left out.
Sizes shape_of(Sizes dimensions);
std::string describe(const Sizes& shape);  // "256 × 100"

struct Coordinate {
  std::string name;
  Sizes shape;  // empty for a single value, and for a coordinate that is absent
};

// For each coordinate, how many records pass before it moves to its next value. The coordinates are
// either shaped as the values, or the axes of a grid in the order that `stated_axes` or their
// lengths give.
Sizes coordinate_strides(const std::vector<Coordinate>& coordinates, const Sizes& shape,
                         const std::vector<int>& stated_axes);

}  // namespace locres
