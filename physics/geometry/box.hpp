// The ranges of a problem's inputs: its coordinates, and then its parameters.
#pragma once

#include <array>
#include <span>

#include "model/networks.hpp"

namespace locres {

// Axes that the problem does not have hold zero.
using Point = std::array<double, kMaxAxes>;
using Extent = std::array<Interval, kMaxAxes>;

Extent everywhere();
Extent overlap(const Extent& a, const Extent& b);  // where they miss, lower exceeds upper

// Whether no coordinate is further out than its `slack`.
bool is_within(const Point& point, const Extent& extent, const Point& slack = {});

struct Box {
  std::vector<std::string> names;
  std::vector<Interval> sides;
  int parameters = 0;

  int dimensions() const { return static_cast<int>(names.size()); }
  bool is_parameter(int axis) const { return axis >= dimensions() - parameters; }
  bool is_time(int axis) const { return names[axis] == "t" && !is_parameter(axis); }
  bool is_space(int axis) const { return !is_time(axis) && !is_parameter(axis); }
  std::vector<int> space_axes() const;

  Extent extent() const;
  Point slack(double share) const;           // that share of each side, plus rounding
  std::string describe(const Point&) const;  // x = 0, t = 1

  // Evenly spaced, ends included; the last coordinate runs fastest.
  std::vector<Point> grid(const std::vector<int>& counts) const;
  std::vector<int> default_grid() const;  // about 10,000 points
};

// How far a point from a file may miss a face and still be on it, as a share of the side. Files
// often hold six digits.
inline constexpr double kFileRounding = 1e-5;

}  // namespace locres
