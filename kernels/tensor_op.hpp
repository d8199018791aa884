// One operation on whole matrices: all that the tape asks of a device.
#pragma once

#include "kernels/arithmetic.hpp"

namespace locres {

// Strides make slices and transposes free; a zero stride repeats a row or a column.
struct Matrix {
  void* data = nullptr;
  int rows = 0;
  int columns = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;

  template <class T>
  LOCRES_RULE T& at(std::int64_t row, std::int64_t column) const {
    return static_cast<T*>(data)[row * row_stride + column * column_stride];
  }
  LOCRES_RULE std::int64_t size() const { return std::int64_t{rows} * columns; }
};

// out = a · b if `matmul`, or else arithmetic(a, b) element by element.
struct TensorOp {
  Precision precision{};
  bool matmul = false;
  Arithmetic arithmetic;
  Matrix out, a, b;
};

// One element of a · b. The tape's sums are such products, so they accumulate in double.
template <class T>
LOCRES_RULE T dot(const Matrix& a, const Matrix& b, std::int64_t row, std::int64_t column) {
  double sum = 0;
  for (int k = 0; k < a.columns; ++k) sum += double{a.at<T>(row, k)} * b.at<T>(k, column);
  return static_cast<T>(sum);
}

}  // namespace locres
