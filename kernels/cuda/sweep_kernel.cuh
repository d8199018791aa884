// The fused kernel. A block takes one tile of points through the whole program: RBF encoding,
// residual blocks on every derivative stream, the equations, the loss, and the way back.
//
//   the tile, in shared memory if it fits:   │ formula registers (double) │ slots (T) │
//
// Sums over points leave the block in two ways, neither with atomics, so that runs repeat exactly:
//   - a layer's weight gradient leftᵀ · right is a tall product over the rows of all tiles. The
//     block only stashes its rows of both factors in global memory, and cuBLAS multiplies them;
//   - small sums (biases, RBF parameters, unknowns) go to the block's own row of `partials`.
#pragma once

#include "kernels/cuda/products.cuh"
#include "kernels/cuda/shared_memory.cuh"
#include "kernels/tile_ops.hpp"

namespace locres::cuda {

// Where an op's rows of the two factors start in the stash, if cuBLAS does its product.
struct StashPlace {
  std::int64_t left = -1;
  std::int64_t right = -1;
};

struct DevicePass {
  Batch batch;
  const TileOp* ops = nullptr;
  const StashPlace* stash_places = nullptr;  // one for each op
  int op_count = 0;
  const JetTerm* jet_terms = nullptr;
  const Instruction* instructions = nullptr;
  int tile_points = 0;
  int register_bytes = 0;
  int blocks = 0;  // in each launch; the passes' blocks follow one another
};

template <class T>
struct SweepArguments {
  const DevicePass* passes = nullptr;
  const T* uniforms = nullptr;
  T* stash = nullptr;
  T* partials = nullptr;  // a row for each block, or with `per_point`, for each point
  int partial_size = 0;
  bool per_point = false;
  std::byte* scratch = nullptr;  // holds the tiles if shared memory cannot
  std::size_t tile_bytes = 0;
};

// Large batches take several launches, one for each `chunk`, so that the stash stays small.
template <class T>
__global__ void __launch_bounds__(kThreads, 1)
    sweep_tiles(const SweepArguments<T> sweep, int chunk) {
  int block = static_cast<int>(blockIdx.x);
  const DevicePass* own_pass = sweep.passes;
  for (; block >= own_pass->blocks; ++own_pass) block -= own_pass->blocks;
  const DevicePass& pass = *own_pass;

  // A tile past the last point is empty. It still runs, to zero its part of the stash.
  const int first = (chunk * pass.blocks + block) * pass.tile_points;
  std::byte* memory =
      sweep.scratch ? sweep.scratch + blockIdx.x * sweep.tile_bytes : shared_memory();
  const Tile<T> tile{
      .batch = pass.batch,
      .first = first,
      .points = std::max(0, std::min(pass.tile_points, *pass.batch.count - first)),
      .slots = reinterpret_cast<T*>(memory + pass.register_bytes),
      .registers = reinterpret_cast<double*>(memory),
      .jet_terms = pass.jet_terms,
      .instructions = pass.instructions,
      .uniforms = sweep.uniforms,
      .gradient =
          sweep.partials + (sweep.per_point ? 0 : std::int64_t{blockIdx.x} * sweep.partial_size),
      .gradient_stride = sweep.per_point ? sweep.partial_size : 0};

  for (int i = 0; i < pass.op_count; ++i) {
    visit_op(pass.ops[i], [&]<class Op>(const Op& op) {
      if constexpr (std::is_same_v<Op, Product>) {
        product(op, tile);
      } else if constexpr (std::is_same_v<Op, WeightGradient>) {
        const StashPlace place = pass.stash_places[i];
        if (place.left < 0) return weight_gradient(op, tile);
        const int rows = op.streams * tile.points, room = op.streams * pass.tile_points;
        const std::int64_t start = std::int64_t{block} * room;
        stash(tile, op.left, rows, op.left_width, room,
              sweep.stash + place.left + start * op.left_width);
        stash(tile, op.right, rows, op.right_width, room,
              sweep.stash + place.right + start * op.right_width);
      } else {
        TileOps<Block<T>>::run(op, tile);
      }
    });
    __syncthreads();  // the next op reads what other threads wrote
  }
}

// Adds up the blocks' rows, always in the same order, into each sum's place in the gradient.
template <class T>
__global__ void add_partials(const T* partials, int blocks, int size, const int* places,
                             T* gradient) {
  for_each_in_grid(size, [&](std::int64_t i) {
    T sum = 0;
    for (int block = 0; block < blocks; ++block) sum += partials[std::int64_t{block} * size + i];
    gradient[places[i]] = sum;
  });
}

}  // namespace locres::cuda
