#include "physics/data/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/support/error.hpp"

namespace locres {
namespace {

using Axes = std::vector<int>;

// What is wrong with the coordinates in `axes` as the dimensions of `shape`.
InputError misfit(const std::vector<Coordinate>& coordinates, const Axes& axes, const Sizes& shape,
                  std::string_view advice) {
  std::vector<std::string> parts;
  for (const int axis : axes) {
    parts.push_back(
        fmt::format("'{}' ({})", coordinates[axis].name, describe(coordinates[axis].shape)));
  }
  if (parts.empty()) parts.emplace_back("of one value each");
  return InputError("an array of {} values does not fit the coordinates {}{}", describe(shape),
                    fmt::join(parts, ", "), advice);
}

// Which of `axes` runs along each dimension. Only their lengths can tell.
Axes order_by_length(const std::vector<Coordinate>& coordinates, const Axes& axes,
                     const Sizes& shape) {
  Axes order;
  for (const std::size_t length : shape) {
    const auto next = std::ranges::find_if(axes, [&](int axis) {
      return coordinates[axis].shape == Sizes{length} && std::ranges::count(order, axis) == 0;
    });
    if (next == axes.end()) throw misfit(coordinates, axes, shape, "");
    order.push_back(*next);
  }
  if (order.size() != axes.size()) throw misfit(coordinates, axes, shape, "");

  if (std::ranges::any_of(shape, [&](std::size_t n) { return std::ranges::count(shape, n) > 1; })) {
    std::vector<std::string> names;
    for (const int axis : order) names.push_back(coordinates[axis].name);
    throw InputError(
        "the array is {}, so its orientation is ambiguous; name its dimensions in order, as in "
        R"("axes": ["{}"])",
        describe(shape), fmt::join(names, R"(", ")"));
  }
  return order;
}

Axes order_as_stated(const std::vector<Coordinate>& coordinates, const Axes& axes,
                     const Sizes& shape, Axes order) {
  std::erase_if(order, [&](int axis) { return coordinates.at(axis).shape.empty(); });
  if (!std::ranges::is_permutation(order, axes)) {
    throw misfit(coordinates, axes, shape, R"(: "axes" must name each of them once)");
  }
  if (!std::ranges::equal(order, shape, [&](int axis, std::size_t length) {
        return coordinates[axis].shape == Sizes{length};
      })) {
    throw misfit(coordinates, order, shape, R"(, which is the order that "axes" gives)");
  }
  return order;
}

}  // namespace

Sizes shape_of(Sizes dimensions) {
  std::erase(dimensions, 1);
  return dimensions;
}

std::string describe(const Sizes& shape) {
  return shape.empty() ? "1" : fmt::format("{}", fmt::join(shape, " × "));
}

Sizes coordinate_strides(const std::vector<Coordinate>& coordinates, const Sizes& shape,
                         const std::vector<int>& stated_axes) {
  Axes varying;
  for (int i = 0; i < std::ssize(coordinates); ++i) {
    if (!coordinates[i].shape.empty()) varying.push_back(i);
  }
  Sizes strides(coordinates.size(), 1);
  const auto is_mesh = [&](int i) { return coordinates[i].shape == shape; };
  if (!varying.empty() && std::ranges::all_of(varying, is_mesh)) return strides;

  const Axes order = stated_axes.empty()
                         ? order_by_length(coordinates, varying, shape)
                         : order_as_stated(coordinates, varying, shape, stated_axes);
  std::size_t stride = 1;
  for (std::size_t d = 0; d < order.size(); ++d) {
    strides[order[d]] = std::exchange(stride, stride * shape[d]);
  }
  return strides;
}

}  // namespace locres
