#include "physics/geometry/box.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace locres {

Extent everywhere() {
  constexpr double far = std::numeric_limits<double>::infinity();
  Extent extent;
  extent.fill({-far, far});
  return extent;
}

Extent overlap(const Extent& a, const Extent& b) {
  Extent both;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    both[axis] = {std::max(a[axis].lower, b[axis].lower), std::min(a[axis].upper, b[axis].upper)};
  }
  return both;
}

bool is_within(const Point& point, const Extent& extent, const Point& slack) {
  bool within = true;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    within &= point[axis] >= extent[axis].lower - slack[axis];
    within &= point[axis] <= extent[axis].upper + slack[axis];
  }
  return within;
}

std::vector<int> Box::space_axes() const {
  std::vector<int> axes;
  for (int axis = 0; axis < dimensions(); ++axis) {
    if (is_space(axis)) axes.push_back(axis);
  }
  return axes;
}

Extent Box::extent() const {
  Extent extent;
  extent.fill({0, 0});
  std::ranges::copy(sides, extent.begin());
  return extent;
}

Point Box::slack(double share) const {
  Point slack{};
  for (int axis = 0; axis < dimensions(); ++axis) {
    const auto [lower, upper] = sides[axis];
    const double rounding = 4 * std::numeric_limits<double>::epsilon() * std::max(-lower, upper);
    slack[axis] = share * (upper - lower) + rounding;
  }
  return slack;
}

std::string Box::describe(const Point& point) const {
  std::string text;
  for (int axis = 0; axis < dimensions(); ++axis) {
    text += fmt::format("{}{} = {:g}", axis > 0 ? ", " : "", names[axis], point[axis]);
  }
  return text;
}

std::vector<Point> Box::grid(const std::vector<int>& counts) const {
  std::size_t total = 1;
  for (const int count : counts) total *= count;
  std::vector<Point> points(total);
  for (std::size_t i = 0; i < total; ++i) {
    std::size_t rest = i;
    for (int axis = dimensions() - 1; axis >= 0; rest /= counts[axis--]) {
      const double share = static_cast<double>(rest % counts[axis]) / (counts[axis] - 1);
      points[i][axis] = std::lerp(sides[axis].lower, sides[axis].upper, share);
    }
  }
  return points;
}

std::vector<int> Box::default_grid() const {
  const auto count = static_cast<int>(std::lround(std::pow(1e4, 1.0 / dimensions())));
  std::vector<int> counts(dimensions(), std::max(count, 5));  // fewer would be nearly all edge
  return counts;
}

}  // namespace locres
