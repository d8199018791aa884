// Dense algebra in float64, on the product of gemm.hpp, and so on the processor's best instruction
// set and on our own threads.
#pragma once

#include <memory>

#include "kernels/cpu/simd.hpp"
#include "kernels/least_squares.hpp"

namespace locres::cpu {

// Aligned memory that is kept from one call to the next.
class Scratch {
 public:
  double* at_least(std::size_t size);

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

void run(const SparseProduct& product, int threads);
void run(const Gram& gram, const SimdTarget& target, int threads, Scratch& scratch);
std::unique_ptr<Cholesky> make_cholesky(int size, const SimdTarget& target, int threads);

}  // namespace locres::cpu
