#pragma once

#include "engine/tensor.hpp"

namespace locres {

// Points on a device: a row each, with the coordinates first and then any per-point columns, such
// as targets or weights. They are float64 in either precision, since a coordinate may be a small
// step on a large offset. The capacity is fixed, so a plan stays valid as points come and go.
class Points {
 public:
  Points(const Device& device, int columns, int capacity);
  Points(const Device& device, int columns, std::span<const double> rows);
  Points(const Points&) = delete;
  Points& operator=(const Points&) = delete;

  int columns() const { return rows_.shape().columns; }
  int capacity() const { return rows_.shape().rows; }
  int count() const { return count_; }
  Tensor rows() const { return rows_.rows(0, count_); }
  Batch batch() const;

  void assign(std::span<const double> rows);
  void append(std::span<const double> rows);
  void resize(int count);
  void erase(int first, int count);
  int overwrite(int first, std::span<const double> rows);  // returns the row after them
  // Appends the m candidates with the highest scores, or all if they are fewer.
  void append_top(const Points& candidates, const Tensor& scores, int m);

 private:
  Tensor rows_;
  int count_ = 0;
  std::shared_ptr<void> device_count_;
};

}  // namespace locres
