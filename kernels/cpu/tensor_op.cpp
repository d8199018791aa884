#include <Eigen/Core>

#include "kernels/cpu/backend.hpp"

namespace locres::cpu {
namespace {

template <class T>
auto as_eigen(const Matrix& matrix) {
  using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<Dense, Eigen::Unaligned, Strides>(
      static_cast<T*>(matrix.data), matrix.rows, matrix.columns,
      Strides(matrix.row_stride, matrix.column_stride));
}

template <class T, class Element>
void fill(const Matrix out, Element element) {
  for (int row = 0; row < out.rows; ++row) {
    for (int column = 0; column < out.columns; ++column) {
      out.at<T>(row, column) = element(row, column);
    }
  }
}

template <class T>
void run_as(const TensorOp& op) {
  const Matrix a = op.a, b = op.b;
  // Eigen allocates its blocks, so it gets only large products, which a fused step never has.
  constexpr int thin = 16;
  if (!op.matmul) {
    with_operation(op.arithmetic, [&](auto operation) {
      fill<T>(op.out, [=](int i, int j) { return operation(a.at<T>(i, j), b.at<T>(i, j)); });
    });
  } else if (std::min({a.rows, a.columns, b.columns}) <= thin) {
    fill<T>(op.out, [=](int i, int j) { return dot<T>(a, b, i, j); });
  } else {
    as_eigen<T>(op.out) = as_eigen<T>(a).eval() * as_eigen<T>(b).eval();
  }
}

}  // namespace

void run(const TensorOp& op) {
  with_scalar(op.precision, [&]<class T>(T) { run_as<T>(op); });
}

}  // namespace locres::cpu
