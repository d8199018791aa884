#include "physics/geometry/solid.hpp"

#include <algorithm>
#include <cmath>

#include "engine/support/error.hpp"

namespace locres {
namespace {

Extent hull(const Extent& a, const Extent& b) {
  Extent both;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    both[axis] = {std::min(a[axis].lower, b[axis].lower), std::max(a[axis].upper, b[axis].upper)};
  }
  return both;
}

// Positive if the point lies to the left of the segment.
double turn(const Patch& side, const Point& point) {
  const int x = side.axes[0], y = side.axes[1];
  return (side.to[x] - side.from[x]) * (point[y] - side.from[y]) -
         (side.to[y] - side.from[y]) * (point[x] - side.from[x]);
}

void require_no_crossing(const std::vector<Patch>& sides) {
  const auto parts = [](const Patch& a, const Patch& b) {
    return turn(a, b.from) * turn(a, b.to) < 0;
  };
  const int x = sides.front().axes[0];
  for (std::size_t i = 0; i < sides.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Patch &a = sides[i], &b = sides[j];
      if (a.extent[x].lower > b.extent[x].upper || b.extent[x].lower > a.extent[x].upper) continue;
      if (!parts(a, b) || !parts(b, a)) continue;
      throw InputError("sides {} and {} cross: list the vertices in order round the edge", j + 1,
                       i + 1);
    }
  }
}

// A ray from a point inside crosses an odd number of sides.
bool is_in_polygon(const std::vector<Patch>& sides, const Point& point) {
  const int y = sides.front().axes[1];
  bool inside = false;
  for (const Patch& side : sides) {
    if (point[y] < side.extent[y].lower || point[y] > side.extent[y].upper) continue;
    const double left = turn(side, point);
    if (left == 0 && is_within(point, side.extent)) return true;
    const bool rises = side.to[y] > point[y];
    if (rises != (side.from[y] > point[y]) && rises == (left > 0)) inside = !inside;
  }
  return inside;
}

template <class Rule>
Solid combine(const Solid& a, const Solid& b, const Extent& bounds, Rule rule) {
  if (a.surfaces.size() + b.surfaces.size() > kMostSides)
    throw InputError("this has over {} sides", kMostSides);
  Solid both{[in_a = a.contains, in_b = b.contains, rule](const Point& point) {
               return rule(in_a(point), in_b(point));
             },
             bounds, a.surfaces};
  both.surfaces.insert(both.surfaces.end(), b.surfaces.begin(), b.surfaces.end());
  return both;
}

}  // namespace

// Looks to each corner of a small box round the point.
bool Solid::covers(const Point& point, const Point& slack) const {
  if (contains(point)) return true;
  if (!is_within(point, bounds, slack)) return false;
  const int axes = kMaxAxes - static_cast<int>(std::ranges::count(slack, 0.0));
  for (unsigned corner = 0; corner < 1U << axes; ++corner) {
    Point near = point;
    for (int axis = 0; axis < axes; ++axis) {
      near[axis] += (corner >> axis & 1) != 0 ? slack[axis] : -slack[axis];
    }
    if (contains(near)) return true;
  }
  return false;
}

Solid make_box(const std::string& prefix, const Extent& extent, const Box& domain) {
  Solid box{[extent](const Point& point) { return is_within(point, extent); }, extent, {}};
  for (const int axis : domain.space_axes()) {
    for (const double end : {extent[axis].lower, extent[axis].upper}) {
      if (std::isinf(end)) continue;
      const std::string name = fmt::format("{}{} = {:g}", prefix, domain.names[axis], end);
      box.surfaces.push_back({.name = name, .extent = extent, .across = axis});
      box.surfaces.back().extent[axis] = {end, end};
    }
  }
  return box;
}

Solid make_ball(const std::string& name, const std::vector<int>& axes, const Point& centre,
                double radius) {
  Extent bounds = everywhere();
  for (const int axis : axes) bounds[axis] = {centre[axis] - radius, centre[axis] + radius};
  const auto contains = [=](const Point& point) {
    double squares = 0;
    for (const int axis : axes) squares += std::pow(point[axis] - centre[axis], 2);
    return squares <= radius * radius;
  };
  Solid ball{contains, bounds, {}};
  if (axes.size() > 1) {
    ball.surfaces.push_back({Patch::sphere, name, bounds, axes, -1, centre, {}, radius});
    return ball;
  }
  for (const double end : {bounds[axes[0]].lower, bounds[axes[0]].upper}) {
    ball.surfaces.push_back({.name = name, .extent = bounds, .across = axes[0]});
    ball.surfaces.back().extent[axes[0]] = {end, end};
  }
  return ball;
}

Solid make_polygon(const std::string& name, const std::vector<int>& axes,
                   std::vector<Point> vertices) {
  vertices.erase(std::ranges::unique(vertices).begin(), vertices.end());
  if (vertices.size() > 1 && vertices.front() == vertices.back()) vertices.pop_back();
  if (vertices.size() < 3) throw InputError("a polygon needs three different vertices or more");

  Solid polygon;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const Point &from = vertices[i], &to = vertices[(i + 1) % vertices.size()];
    Extent extent = everywhere();
    for (const int axis : axes) {
      extent[axis] = {std::min(from[axis], to[axis]), std::max(from[axis], to[axis])};
    }
    polygon.surfaces.push_back({Patch::segment, name, extent, axes, -1, from, to});
    polygon.bounds = i == 0 ? extent : hull(polygon.bounds, extent);
  }
  require_no_crossing(polygon.surfaces);
  polygon.contains = [sides = std::make_shared<std::vector<Patch>>(polygon.surfaces),
                      bounds = polygon.bounds](const Point& point) {
    return is_within(point, bounds) && is_in_polygon(*sides, point);
  };
  return polygon;
}

Solid operator+(const Solid& a, const Solid& b) {
  return combine(a, b, hull(a.bounds, b.bounds), std::logical_or());
}

Solid operator-(const Solid& a, const Solid& b) {
  return combine(a, b, a.bounds, [](bool in_a, bool in_b) { return in_a && !in_b; });
}

Solid operator&(const Solid& a, const Solid& b) {
  return combine(a, b, overlap(a.bounds, b.bounds), std::logical_and());
}

}  // namespace locres
