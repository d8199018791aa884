#pragma once

#include "kernels/backend.hpp"
#include "kernels/cpu/simd.hpp"

namespace locres::cpu {

// Zero threads means one for each core that the process may use.
Device make_backend(int threads = 0, const SimdTarget* target = simd_targets().front());

// Zeroed, and aligned to a cache line.
std::shared_ptr<void> allocate(std::size_t bytes);

void run(const TensorOp& op);
Job prepare(Sweep sweep, const SimdTarget& target, int threads);

}  // namespace locres::cpu
