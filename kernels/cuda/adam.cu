#include "kernels/cuda/context.cuh"

namespace locres::cuda {
namespace {

// A launch of its own, because every block of the update reads what it writes.
__global__ void tick(const AdamStep step) {
  if (threadIdx.x == 0) step.tick();
}

template <class T>
__global__ void update(const AdamStep step) {
  const AdamClock now = *step.clock;
  for_each_in_grid(step.size, [&](std::int64_t i) { step.update<T>(static_cast<int>(i), now); });
}

}  // namespace

void run(const Context& context, const AdamStep& step) {
  context.launch(tick, 1, 0, step);
  context.launch(step.precision == Precision::f32 ? update<float> : update<double>,
                 context.blocks_for(step.size), 0, step);
}

}  // namespace locres::cuda
