#include "physics/geometry/patch.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace locres {
namespace {

using std::numbers::pi;

// Archimedes: drop two coordinates of a uniform point on a sphere, and the rest are uniform in a
// ball. So a sphere is a circle beside a smaller sphere, whose radius is drawn as in a ball.
void place_on_sphere(std::span<const int> axes, double radius, const Point& unit, Point& offset) {
  if (axes.size() == 1) offset[axes[0]] = unit[axes[0]] < 0.5 ? -radius : radius;
  if (axes.size() <= 1) return;
  const std::span rest = axes.subspan(2);
  const double inner = rest.empty() ? 0 : std::pow(unit[axes[1]], 1.0 / std::ssize(rest));
  const double circle = radius * std::sqrt(1 - inner * inner), angle = 2 * pi * unit[axes[0]];
  offset[axes[0]] = circle * std::cos(angle);
  offset[axes[1]] = circle * std::sin(angle);
  place_on_sphere(rest, radius * inner, unit, offset);
}

double dot(const Point& a, const Point& b) {
  double sum = 0;
  for (int axis = 0; axis < kMaxAxes; ++axis) sum += a[axis] * b[axis];
  return sum;
}

Point between(const Point& from, const Point& to, const std::vector<int>& axes) {
  Point step{};
  for (const int axis : axes) step[axis] = to[axis] - from[axis];
  return step;
}

double length(const Point& step) { return std::sqrt(dot(step, step)); }

}  // namespace

bool Patch::is_free(int axis) const {
  return extent[axis].lower < extent[axis].upper && std::ranges::count(axes, axis) == 0;
}

bool Patch::is_empty() const {
  return std::ranges::any_of(extent, [](Interval side) { return side.lower > side.upper; });
}

int Patch::dimension() const {
  int count = kind == flat ? 0 : static_cast<int>(axes.size()) - 1;
  for (int axis = 0; axis < kMaxAxes; ++axis) count += is_free(axis) ? 1 : 0;
  return count;
}

double Patch::measure() const {
  const auto n = static_cast<double>(axes.size());
  double size = kind == segment ? length(between(from, to, axes)) : 1;
  if (kind == sphere) size = 2 * std::pow(pi, n / 2) / std::tgamma(n / 2) * std::pow(radius, n - 1);
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    if (is_free(axis)) size *= extent[axis].upper - extent[axis].lower;
  }
  return size;
}

Point Patch::at(const Point& unit) const {
  Point point, offset{};
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    const auto [lower, upper] = extent[axis];
    point[axis] = lower + (upper - lower) * unit[axis];
  }
  if (kind == sphere) place_on_sphere(axes, radius, unit, offset);
  for (const int axis : axes) {
    if (kind == segment) offset[axis] = (to[axis] - from[axis]) * unit[axes.front()];
    point[axis] = from[axis] + offset[axis];
  }
  return point;
}

std::optional<Point> Patch::snap(const Point& point, const Point& slack) const {
  if (!is_within(point, extent, slack)) return {};
  Point closest = point;
  if (across >= 0) closest[across] = extent[across].lower;
  if (kind == flat) return closest;

  const Point offset = between(from, point, axes);
  const Point way = kind == sphere ? offset : between(from, to, axes);
  const double share = kind == sphere ? radius / length(offset)
                                      : std::clamp(dot(offset, way) / dot(way, way), 0.0, 1.0);
  for (const int axis : axes) {
    closest[axis] = from[axis] + share * way[axis];
    if (!(std::abs(closest[axis] - point[axis]) <= slack[axis])) return {};
  }
  return closest;
}

Point Patch::normal(const Point& on_patch) const {
  Point way = between(from, kind == sphere ? on_patch : to, axes);
  if (kind == flat) way[across] = 1;
  if (kind == segment) way[axes[0]] = std::exchange(way[axes[1]], -way[axes[0]]);
  const double size = length(way);
  for (double& component : way) component /= size;
  return way;
}

}  // namespace locres
