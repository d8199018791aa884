// A piece of space that points can be spread evenly over. Every edge is made of these.
#pragma once

#include <optional>

#include "physics/geometry/box.hpp"

namespace locres {

struct Patch {
  enum Kind : std::uint8_t {
    flat,     // all of `extent`, which may be thin along some axes
    sphere,   // around `from`
    segment,  // from `from` to `to`
  };

  Kind kind = flat;
  std::string name;
  Extent extent{};
  std::vector<int> axes{};  // of a sphere or a segment, which is extruded along the rest
  int across = -1;          // the normal's axis, if this is a face of a box
  Point from{}, to{};
  double radius = 0;

  bool is_empty() const;
  int dimension() const;   // 0 for a point, 1 for a curve, and so on
  double measure() const;  // its length, area or volume; 1 for a point

  // Maps the unit cube onto the patch, so that uniform points stay uniform.
  Point at(const Point& unit) const;
  // The patch's closest point, if that is within `slack`.
  std::optional<Point> snap(const Point& point, const Point& slack) const;
  // Of unit length, to one side or the other.
  Point normal(const Point& on_patch) const;

 private:
  bool is_free(int axis) const;
};

}  // namespace locres
