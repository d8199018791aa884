#pragma once

#include <functional>
#include <optional>

namespace locres {

// The loss and its slope, some distance along a line.
struct LinePoint {
  double distance = 0, loss = 0, slope = 0;
};

// Finds a point that meets the strong Wolfe conditions: the loss has fallen enough, and the slope
// has flattened. `start` lies at distance 0, and slopes down. The point returned is the last one
// that was evaluated.
std::optional<LinePoint> search_line(const std::function<LinePoint(double distance)>& evaluate,
                                     LinePoint start, double first_distance);

}  // namespace locres
