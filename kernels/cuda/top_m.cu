// Top-m by radix select, in one block. Nothing is sorted: eight histograms, of one byte each, pin
// down the m-th highest key, and a last pass copies out the rows that reach it.
#include "kernels/cuda/context.cuh"
#include "kernels/cuda/shared_memory.cuh"

namespace locres::cuda {
namespace {

constexpr int kWarp = 32;
constexpr int kDigits = 256;
static_assert(kDigits == kThreads, "each thread looks after one digit");

struct Shared {
  int histogram[kDigits];
  int warp_totals[kThreads / kWarp];
  int digit;
  int above_digit;
};

// The sum of `value` over the threads before this one.
__device__ int sum_before(int value, Shared& shared) {
  const unsigned lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
  int sum = value;
  for (unsigned distance = 1; distance < kWarp; distance *= 2) {
    const int earlier = __shfl_up_sync(0xffffffff, sum, distance);
    if (lane >= distance) sum += earlier;
  }
  if (lane == kWarp - 1) shared.warp_totals[warp] = sum;
  __syncthreads();
  for (unsigned other = 0; other < warp; ++other) sum += shared.warp_totals[other];
  __syncthreads();
  return sum - value;
}

struct Threshold {
  std::uint64_t key = 0;
  int ties = 0;  // how many of the rows with exactly this key are taken
};

__device__ Threshold find_threshold(const TopM& top, Shared& shared) {
  Threshold found{0, top.m};
  std::uint64_t settled = 0;  // the bits of the key that are known
  for (int shift = 56; shift >= 0; shift -= 8) {
    shared.histogram[threadIdx.x] = 0;
    __syncthreads();
    for_each_in_grid(top.count, [&](std::int64_t i) {
      const std::uint64_t key = rank_key(top.scores[i]);
      if ((key & settled) == found.key) atomicAdd(&shared.histogram[key >> shift & 0xff], 1);
    });
    __syncthreads();

    const int digit = kDigits - 1 - static_cast<int>(threadIdx.x);
    const int count = shared.histogram[digit], above = sum_before(count, shared);
    if (above < found.ties && found.ties <= above + count) {
      shared.digit = digit;
      shared.above_digit = above;
    }
    __syncthreads();
    found.key |= static_cast<std::uint64_t>(shared.digit) << shift;
    found.ties -= shared.above_digit;
    settled |= std::uint64_t{0xff} << shift;
  }
  return found;
}

__global__ void select_top(const TopM top) {
  Shared& shared = *reinterpret_cast<Shared*>(shared_memory());
  const Threshold threshold = find_threshold(top, shared);

  // Each thread takes a stretch of rows in order, so that ties go to the lower index.
  const std::int64_t begin = std::int64_t{top.count} * threadIdx.x / kThreads;
  const std::int64_t end = std::int64_t{top.count} * (threadIdx.x + 1) / kThreads;
  int above = 0, equal = 0;
  for (std::int64_t i = begin; i < end; ++i) {
    above += rank_key(top.scores[i]) > threshold.key ? 1 : 0;
    equal += rank_key(top.scores[i]) == threshold.key ? 1 : 0;
  }
  equal = sum_before(equal, shared);
  std::int64_t place = sum_before(above, shared) + std::min(equal, threshold.ties);
  for (std::int64_t i = begin; i < end; ++i) {
    const std::uint64_t key = rank_key(top.scores[i]);
    if (key < threshold.key || (key == threshold.key && equal++ >= threshold.ties)) continue;
    for (int j = 0; j < top.columns; ++j)
      top.chosen[place * top.columns + j] = top.rows[i * top.columns + j];
    ++place;
  }
}

}  // namespace

void run(const Context& context, const TopM& top) {
  context.launch(select_top, 1, sizeof(Shared), top);
}

}  // namespace locres::cuda
