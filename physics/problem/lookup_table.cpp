#include "physics/problem/lookup_table.hpp"

#include <algorithm>
#include <cmath>

#include "engine/support/error.hpp"

namespace locres {

LookupTable::LookupTable(std::string name, std::vector<int> axes, const Records& records,
                         const Box& domain)
    : name_(std::move(name)), axes_(std::move(axes)) {
  const Column& known = records.quantities.front();
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < records.count; ++row) {
    if (!std::isnan(known[row])) rows.push_back(row);
  }
  double cells = 1;
  for (const Column& coordinate : records.coordinates) {
    const std::string& label = domain.names[axes_[knots_.size()]];
    std::vector<double>& knots = knots_.emplace_back();
    for (const std::size_t row : rows) knots.push_back(coordinate[row]);
    std::ranges::sort(knots);
    knots.erase(std::ranges::unique(knots).begin(), knots.end());
    if (knots.size() < 2) throw InputError("a table needs two values of {} or more", label);
    cells *= static_cast<double>(knots.size());
  }
  if (cells > static_cast<double>(rows.size())) {
    throw InputError("a table must fill a grid, but it has {} values for a grid of {}", rows.size(),
                     cells);
  }

  values_.assign(static_cast<std::size_t>(cells), NAN);
  for (const std::size_t row : rows) {
    std::size_t index = 0;
    for (std::size_t i = 0; i < knots_.size(); ++i) {
      const auto knot = std::ranges::lower_bound(knots_[i], records.coordinates[i][row]);
      index = index * knots_[i].size() + (knot - knots_[i].begin());
    }
    if (!std::isnan(values_[index]) && values_[index] != known[row]) {
      throw InputError(
          "data row {} gives a second value at the same place. Name every coordinate of the table "
          "in \"of\"; for a jump between materials, use a field for each",
          row + 1);
    }
    values_[index] = known[row];
  }
  if (std::ranges::any_of(values_, [](double value) { return std::isnan(value); })) {
    throw InputError("a table must fill a grid, but it repeats some rows and lacks others");
  }
}

LookupTable::LookupTable(std::string name, std::vector<int> axes, const WeightsFile& stored,
                         const Box& domain)
    : name_(std::move(name)), axes_(std::move(axes)) {
  std::vector<int> sizes;
  for (const int axis : axes_) {
    knots_.push_back(stored.get(fmt::format("table.{}.{}", name_, domain.names[axis])));
    sizes.push_back(std::max(2, static_cast<int>(knots_.back().size())));
    if (knots_.back().size() < 2) stored.fail(fmt::format("the table '{}' is damaged", name_));
  }
  values_ = stored.get("table." + name_, sizes);
}

void LookupTable::store(WeightsFile& file, const Box& domain) const {
  std::vector<int> sizes;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    sizes.push_back(static_cast<int>(knots_[i].size()));
    file.put(fmt::format("table.{}.{}", name_, domain.names[axes_[i]]), {sizes[i]}, knots_[i]);
  }
  file.put("table." + name_, sizes, values_);
}

Interval LookupTable::reach(std::size_t i) const {
  const double rounding = kFileRounding * (knots_[i].back() - knots_[i].front());
  return {knots_[i].front() - rounding, knots_[i].back() + rounding};
}

Extent LookupTable::extent() const {
  Extent extent = everywhere();
  for (std::size_t i = 0; i < axes_.size(); ++i) extent[axes_[i]] = reach(i);
  return extent;
}

void LookupTable::append_columns(const Point& point, const Box& domain,
                                 std::vector<double>& row) const {
  std::array<std::size_t, kMaxDimensions> cell{};
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const std::vector<double>& knots = knots_[i];
    const double x = point[axes_[i]];
    if (x < reach(i).lower || x > reach(i).upper) {
      throw InputError(
          "the table '{}' spans {} from {:g} to {:g}, and is never extrapolated; it is "
          "needed at {}",
          name_, domain.names[axes_[i]], knots.front(), knots.back(), domain.describe(point));
    }
    cell[i] = std::upper_bound(knots.begin() + 1, knots.end() - 1, x) - knots.begin() - 1;
    row.push_back(knots[cell[i]]);
  }

  // The values at the cell's corners; then divided differences along one axis after another.
  const std::size_t corners = std::size_t{1} << axes_.size();
  for (std::size_t corner = 0; corner < corners; ++corner) {
    std::size_t index = 0;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      index = index * knots_[i].size() + cell[i] + (corner >> i & 1);
    }
    row.push_back(values_[index]);
  }
  const std::span c = std::span(row).last(corners);
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const double width = knots_[i][cell[i] + 1] - knots_[i][cell[i]];
    for (std::size_t corner = 0; corner < corners; ++corner) {
      if ((corner >> i & 1) != 0) c[corner] = (c[corner] - c[corner - (1U << i)]) / width;
    }
  }
}

}  // namespace locres
