// Dense algebra in float64, on the product of gemm.hpp, and so on the processor's best instruction
// set and on our own threads.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/cpu/simd.hpp"
#include "kernels/least_squares.hpp"

namespace locres::cpu {

void run(const SparseProduct& product, int threads);
void run(const Gram& gram, const SimdTarget& target, int threads, std::vector<double>& scratch);

// A + shift · I = Uᵀ U, for a matrix laid out as `Gram::out` is.
class Cholesky {
 public:
  Cholesky(int size, int threads);

  // False if that matrix is not positive definite, to rounding.
  bool factorise(const double* a, double shift);
  // The right side may be shorter than the matrix; the rest of it is zero.
  std::vector<double> solve(std::span<const double> right) const;

 private:
  double* row(int i) const { return upper_.get() + std::ptrdiff_t{i} * pitch_; }
  bool eliminate(int first, int column, int width) const;

  int size_, pitch_, threads_;
  const SimdTarget& target_;
  std::shared_ptr<double> upper_;
};

}  // namespace locres::cpu
