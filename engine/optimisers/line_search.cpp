// After Nocedal and Wright, Numerical Optimization, section 3.5.
#include "engine/optimisers/line_search.hpp"

#include <algorithm>
#include <cmath>

namespace locres {
namespace {

constexpr double kEnoughFall = 1e-4, kEnoughFlattening = 0.9;
constexpr int kMostEvaluations = 30;

// The least point of the cubic that fits both, kept away from either.
double between(const LinePoint& a, const LinePoint& b) {
  const double span = b.distance - a.distance;
  const double d1 = a.slope + b.slope - 3 * (b.loss - a.loss) / span;
  const double d2 = std::copysign(std::sqrt(d1 * d1 - a.slope * b.slope), span);
  const double share = 1 - (b.slope + d2 - d1) / (b.slope - a.slope + 2 * d2);
  return a.distance + span * (std::isfinite(share) ? std::clamp(share, 0.1, 0.9) : 0.5);
}

}  // namespace

std::optional<LinePoint> search_line(const std::function<LinePoint(double distance)>& evaluate,
                                     LinePoint start, double first_distance) {
  LinePoint low = start;          // the best so far
  std::optional<LinePoint> high;  // once there is one, a minimum lies between the two
  double distance = first_distance;
  for (int i = 0; i < kMostEvaluations; ++i) {
    const LinePoint point = evaluate(distance);
    const bool has_fallen = point.loss <= start.loss + kEnoughFall * distance * start.slope &&
                            point.loss < low.loss && std::isfinite(point.slope);
    if (has_fallen && std::abs(point.slope) <= -kEnoughFlattening * start.slope) return point;
    if (!has_fallen) {
      high = point;
    } else {
      if (point.slope * (point.distance - low.distance) >= 0) high = low;
      low = point;
    }
    distance = high ? between(low, *high) : 4 * distance;
  }
  return {};
}

}  // namespace locres
