// The kernels use dynamic shared memory only, and only through this, so that the emulator can
// stand in for it.
#pragma once

#include <cstddef>

namespace locres::cuda {

__device__ inline std::byte* shared_memory() {
  extern __shared__ __align__(16) std::byte bytes[];
  return bytes;
}

}  // namespace locres::cuda
