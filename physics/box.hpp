// The domain, its faces, and points on them. Points are rows of coordinates, end to end.
#pragma once

#include <optional>
#include <span>

#include "engine/random.hpp"
#include "model/networks.hpp"

namespace locres {

// Some coordinates held at a value: a side, a line, a point, or with none held, the whole box.
using Face = std::map<int, double>;

struct Box {
  std::vector<std::string> names;
  std::vector<Interval> sides;

  int dimensions() const { return static_cast<int>(names.size()); }
  bool is_time(int axis) const { return names[axis] == "t"; }
  bool contains(std::span<const double> point) const;
  bool contains(int axis, double coordinate) const;

  // Both ends of every coordinate but time.
  std::vector<Face> boundary() const;

  // Uniform on each face, and shared equally among them. A face that is a point is taken once.
  std::vector<double> sample(const std::vector<Face>& faces, int count, Random& random) const;
  std::vector<double> sample(int count, Random random) const {
    return sample({Face{}}, count, random);
  }

  // Evenly spaced, ends included; the last coordinate runs fastest.
  std::vector<double> grid(const std::vector<int>& counts) const;
  std::vector<int> default_grid() const;  // about 10,000 points
};

}  // namespace locres
