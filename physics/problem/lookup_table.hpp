// A coefficient given on a grid, interpolated linearly along each axis.
//
// Inside one cell that is a polynomial. In two dimensions, from the cell's first corner (x₀, y₀):
//
//   k = c₀ + c₁ (x − x₀) + c₂ (y − y₀) + c₃ (x − x₀) (y − y₀)
//
// Each point carries its cell's corner and coefficients as columns. So the table is ordinary
// arithmetic to the engine, which can differentiate it and needs no look-up on the device.
#pragma once

#include "model/weights_file.hpp"
#include "physics/data/records.hpp"
#include "physics/geometry/box.hpp"

namespace locres {

class LookupTable {
 public:
  static constexpr int kMaxDimensions = 4;

  // Throws InputError unless the records fill a grid.
  LookupTable(std::string name, std::vector<int> axes, const Records& records, const Box& domain);
  LookupTable(std::string name, std::vector<int> axes, const WeightsFile& stored,
              const Box& domain);
  void store(WeightsFile& file, const Box& domain) const;

  const std::vector<int>& axes() const { return axes_; }
  Extent extent() const;  // with room for rounding

  // The corner, then the coefficients. Bit i of a coefficient's index stands for axes[i].
  int columns() const { return static_cast<int>(axes_.size() + (1U << axes_.size())); }
  // Throws InputError if the point is outside the table.
  void append_columns(const Point& point, const Box& domain, std::vector<double>& row) const;

 private:
  Interval reach(std::size_t i) const;

  std::string name_;
  std::vector<int> axes_;
  std::vector<std::vector<double>> knots_;  // along each axis, rising
  std::vector<double> values_;              // the last axis runs fastest
};

}  // namespace locres
