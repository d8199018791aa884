// A matrix of float32 or float64 on a device. Vectors are single rows and scalars are 1 × 1: with
// points along the rows and features along the columns, a PINN needs no third axis.
#pragma once

#include <compare>
#include <span>
#include <vector>

#include "kernels/backend.hpp"

namespace locres {

struct Shape {
  int rows = 1;
  int columns = 1;

  std::size_t size() const { return std::size_t{1} * rows * columns; }
  auto operator<=>(const Shape&) const = default;
};

// Copies and views share their memory.
class Tensor {
 public:
  Tensor() = default;
  Tensor(Device device, Precision precision, Shape shape);  // zeros
  Tensor(Device device, Precision precision, Shape shape, std::span<const double> values);

  explicit operator bool() const { return device_ != nullptr; }
  const Device& device() const { return device_; }
  Precision precision() const { return precision_; }
  Shape shape() const { return {view_.rows, view_.columns}; }
  const Matrix& matrix() const { return view_; }
  void* data() const { return view_.data; }

  Tensor zeros(Shape shape) const { return {device_, precision_, shape}; }  // of the same kind
  Tensor transposed() const;
  Tensor columns(int first, int count) const;
  Tensor rows(int first, int count) const;
  Tensor broadcast(Shape shape) const;
  // Reads this tensor's memory, from element `offset` on, as a matrix with rows `pitch` apart.
  Tensor block(std::int64_t offset, Shape shape, int pitch) const;

  // To and from the host, row by row.
  std::vector<double> values() const;
  void assign(std::span<const double> values) const;

 private:
  bool contiguous() const;

  Device device_;
  std::shared_ptr<void> memory_;
  Precision precision_{};
  Matrix view_;
};

TensorOp copy_op(const Tensor& to, const Tensor& from);

}  // namespace locres
