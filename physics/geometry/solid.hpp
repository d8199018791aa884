// Parts of space, built from boxes, balls and polygons. Each is extruded along the axes that it
// does not name, so a solid is the same at every time and parameter.
#pragma once

#include "physics/geometry/patch.hpp"

namespace locres {

inline constexpr std::size_t kMostSides = 50'000;

struct Solid {
  std::function<bool(const Point&)> contains;
  Extent bounds = everywhere();
  // The edges of all its pieces. Some of that may be buried, or cut away.
  std::vector<Patch> surfaces;

  // Inside, or within `slack` of the inside.
  bool covers(const Point& point, const Point& slack) const;
};

// Its faces are named "`prefix`x = 0". Infinite sides have none.
Solid make_box(const std::string& prefix, const Extent& extent, const Box& domain);
Solid make_ball(const std::string& name, const std::vector<int>& axes, const Point& centre,
                double radius);
// The vertices may run either way round. Throws InputError if two sides cross.
Solid make_polygon(const std::string& name, const std::vector<int>& axes,
                   std::vector<Point> vertices);

Solid operator+(const Solid& a, const Solid& b);
Solid operator-(const Solid& a, const Solid& b);
Solid operator&(const Solid& a, const Solid& b);

}  // namespace locres
