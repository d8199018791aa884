// Where an equation, a condition or an observation holds: the inside of a shape, a slice through
// it, or an edge. A place is some patches to draw candidates from, and a test that keeps the right
// ones. Drawing on each patch in proportion to its measure then gives points uniform by measure.
#pragma once

#include "physics/geometry/solid.hpp"
#include "physics/geometry/unit_points.hpp"

namespace locres {

// A point of a place.
struct Site {
  Point point{};
  std::optional<Point> normal{};  // out of the shape, or else out of the region; none at a corner
  bool on_boundary = false;
};

std::vector<Point> points_of(const std::vector<Site>& sites);

class Place {
 public:
  using Test = std::function<bool(const Site&, const Point& slack)>;
  using Visitor = std::function<void(const Site&)>;

  Place() = default;

  // The part of `shape` in `window`. If that is thin in space, its sites on the shape's boundary
  // get their normals.
  static Place inside(const Box& box, const Solid& shape, const Extent& window = everywhere());
  // The part of the edge of `region` that is in `shape` or on its boundary.
  static Place edge(const Box& box, const Solid& shape, const Solid& region);

  Place within(const Extent& window) const;
  Place where(Test test) const;
  Place on_patches(const std::function<bool(const Patch&)>& wanted) const;  // to draw from
  friend Place operator+(const Place& a, const Place& b);
  friend Place operator-(const Place& a, const Place& b);
  friend Place operator&(const Place& a, const Place& b);

  int dimension() const { return patches_.empty() ? 0 : patches_.front().dimension(); }
  std::optional<double> pin(int axis) const;  // the coordinate's value, if it has only one

  bool is_drawn_from(const Point& point) const;  // whether it is on one of the patches
  std::optional<Site> locate(const Point& point, const Point& slack) const {
    return locate_(point, slack);
  }

  // Visits `count` sites, or each once if the place is only some points. It must not be empty.
  void sample(int count, Sampler sampler, Random random, const Visitor& visit) const;
  // The same, but always the same sites, to learn what the place is like. There are none if it is
  // empty, or fills under about a ten-thousandth of its patches, as where two edges just touch.
  std::vector<Site> survey(int count = 256) const;

  // The same place, drawn from one named face at a time. Faces without points are left out.
  std::vector<std::pair<std::string, Place>> faces() const;

  // The rounding of points that were computed, not read.
  static constexpr double kRounding = 1e-11;

 private:
  using Locator = std::function<std::optional<Site>(const Point&, const Point& slack)>;

  Place(Box box, std::vector<Patch> patches, Locator locate);
  // Gives up, and returns false, after `patience` misses in a row.
  bool draw(int count, Sampler sampler, Random random, int patience, const Visitor& visit) const;

  Box box_;
  std::vector<Patch> patches_;  // all of one dimension
  Locator locate_;
};

}  // namespace locres
