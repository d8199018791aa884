#include "physics/box.hpp"

namespace locres {

bool Box::contains(int axis, double coordinate) const {
  const auto [lower, upper] = sides[axis];
  const double rounding = 1e-6 * (upper - lower);  // a file may hold the ends as float32
  return coordinate >= lower - rounding && coordinate <= upper + rounding;
}

bool Box::contains(std::span<const double> point) const {
  for (int axis = 0; axis < dimensions(); ++axis) {
    if (!contains(axis, point[axis])) return false;
  }
  return true;
}

std::vector<Face> Box::boundary() const {
  std::vector<Face> faces;
  for (int axis = 0; axis < dimensions(); ++axis) {
    if (is_time(axis)) continue;
    faces.push_back({{axis, sides[axis].lower}});
    faces.push_back({{axis, sides[axis].upper}});
  }
  return faces;
}

std::vector<double> Box::sample(const std::vector<Face>& faces, int count, Random& random) const {
  const int face_count = static_cast<int>(faces.size());
  if (std::ssize(faces.front()) == dimensions()) count = face_count;
  std::vector<double> points;
  points.reserve(Shape{count, dimensions()}.size());
  for (int i = 0; i < count; ++i) {
    const Face& face = faces[i % face_count];
    for (int axis = 0; axis < dimensions(); ++axis) {
      const auto [lower, upper] = sides[axis];
      points.push_back(face.contains(axis) ? face.at(axis) : random.uniform(lower, upper));
    }
  }
  return points;
}

std::vector<double> Box::grid(const std::vector<int>& counts) const {
  std::size_t total = 1;
  for (const int count : counts) total *= count;
  std::vector<double> points(total * dimensions());
  for (std::size_t i = 0; i < total; ++i) {
    std::size_t rest = i;
    for (int axis = dimensions() - 1; axis >= 0; rest /= counts[axis--]) {
      const double share = static_cast<double>(rest % counts[axis]) / (counts[axis] - 1);
      points[i * dimensions() + axis] = std::lerp(sides[axis].lower, sides[axis].upper, share);
    }
  }
  return points;
}

std::vector<int> Box::default_grid() const {
  std::vector<int> counts(dimensions(),
                          static_cast<int>(std::lround(std::pow(1e4, 1.0 / dimensions()))));
  return counts;
}

}  // namespace locres
