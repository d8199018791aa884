#include "kernels/cpu/dense.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <atomic>

#include "kernels/cpu/backend.hpp"
#include "kernels/cpu/denormals.hpp"

namespace locres::cpu {
namespace {

constexpr int kPanel = Gram::kPanel;

}  // namespace

void run(const SparseProduct& product, int threads) {
  constexpr int together = 8;
  with_scalar(product.precision, [&]<class T>(T) {
#pragma omp parallel for schedule(static) num_threads(threads)
    for (int first = 0; first < product.out.rows; first += together) {
      SparseProduct own = product;  // a copy that no store can alias
      own.in.column_stride = own.out.column_stride = 1;
      const bool is_full = first + together <= own.out.rows;
      for (int j = 0; is_full && j < own.out.columns; ++j) own.compute<T, together>(first, j);
      for (int row = first; !is_full && row < own.out.rows; ++row) {
        for (int j = 0; j < own.out.columns; ++j) own.compute<T, 1>(row, j);
      }
    }
  });
}

// The rows are first cut into panels of 24 columns, each in one piece of memory. One panel then
// stays in the first cache while the others stream past it.
void run(const Gram& gram, const SimdTarget& target, int threads, std::vector<double>& scratch) {
  constexpr int most_rows = 192;
  constexpr std::size_t line = 64;
  const int panels = gram.out.rows / kPanel, size = panels * kPanel * most_rows;
  scratch.resize(size + line);
  void* start = scratch.data();
  std::size_t room = scratch.size() * sizeof(double);
  auto* packed = static_cast<double*>(std::align(line, size * sizeof(double), start, room));
  const auto panel = [&](int p) { return packed + p * kPanel * most_rows; };
  std::vector<char> is_zero(panels);

#pragma omp parallel num_threads(threads)
  for (int first = 0; first < gram.in.rows; first += most_rows) {
    const FlushDenormals flush;
    const int rows = std::min(most_rows, gram.in.rows - first);
#pragma omp for schedule(static)
    for (int row = 0; row < rows; ++row) {
      for (int p = 0; p < panels; ++p) {
        const int width = std::clamp(gram.in.columns - p * kPanel, 0, kPanel);
        double* to = panel(p) + row * kPanel;
        std::fill(std::copy_n(&gram.in.at<double>(first + row, p * kPanel), width, to), to + kPanel,
                  0);
      }
    }
    // An equation may leave out a whole network.
#pragma omp for schedule(static)
    for (int p = 0; p < panels; ++p) {
      is_zero[p] = std::all_of(panel(p), panel(p) + rows * kPanel, [](double v) { return v == 0; });
    }
    // Each element is summed by one thread, so the schedule changes no bit.
#pragma omp for schedule(dynamic)
    for (int i = 0; i < panels; ++i) {
      for (int j = i; j < panels; ++j) {
        if (is_zero[i] || is_zero[j]) continue;
        target.add_product({kPanel, rows, kPanel, panel(i), panel(j), kPanel,
                            &gram.out.at<double>(i * kPanel, j * kPanel),
                            static_cast<int>(gram.out.row_stride), 1});
      }
    }
  }
}

Cholesky::Cholesky(int size, int threads)
    : size_(size),
      pitch_(size % 16 == 0 ? size + 8 : size),  // an odd number of cache lines
      threads_(thread_count(threads)),
      target_(*simd_targets().front()),
      upper_(std::static_pointer_cast<double>(allocate(sizeof(double) * size * pitch_))) {}

// U[i][j] = (A[i][j] − Σₖ U[k][i] U[k][j]) / U[i][i], over k < i, for a panel of rows from `first`
// and some of their columns. The rows hold A's values to begin with.
bool Cholesky::eliminate(int first, int column, int width) const {
  target_.add_product({kPanel, first, width, row(0) + first, row(0) + column, pitch_,
                       row(first) + column, pitch_, -1});
  for (int i = first; i < first + kPanel; ++i) {
    double* own = row(i) + column;
    target_.add_product(
        {1, i - first, width, row(first) + i, row(first) + column, pitch_, own, pitch_, 1});
    const bool has_diagonal = column == first;
    if (has_diagonal && !(row(i)[i] < 0)) return false;
    const double factor = -1 / (has_diagonal ? std::sqrt(-row(i)[i]) : row(i)[i]);
    for (int j = 0; j < width; ++j) own[j] *= factor;
    if (has_diagonal) std::fill(own, row(i) + i, 0);
  }
  return true;
}

bool Cholesky::factorise(const double* a, double shift) {
  constexpr int strip = 32;
  std::atomic<bool> is_positive = true;
#pragma omp parallel num_threads(threads_)
  {
    const FlushDenormals flush;
#pragma omp for schedule(static, kPanel)
    for (int i = 0; i < size_; ++i) {
      const int first = i / kPanel * kPanel;
      std::copy_n(a + std::ptrdiff_t{i} * size_ + first, size_ - first, row(i) + first);
      row(i)[i] += shift;
    }
    for (int first = 0; first < size_; first += kPanel) {
#pragma omp single
      is_positive = eliminate(first, first, kPanel);
      if (!is_positive) break;
#pragma omp for schedule(static)
      for (int column = first + kPanel; column < size_; column += strip) {
        eliminate(first, column, std::min(strip, size_ - column));
      }
    }
  }
  return is_positive;
}

std::vector<double> Cholesky::solve(std::span<const double> right) const {
  using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto n = std::ssize(right);
  const Eigen::Map<const Rows, 0, Eigen::OuterStride<>> u(row(0), n, n,
                                                          Eigen::OuterStride<>(pitch_));
  std::vector<double> solution(right.begin(), right.end());
  Eigen::Map<Eigen::VectorXd> x(solution.data(), n);
  u.transpose().triangularView<Eigen::Lower>().solveInPlace(x);
  u.triangularView<Eigen::Upper>().solveInPlace(x);
  return solution;
}

}  // namespace locres::cpu
