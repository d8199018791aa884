// A block's share of the matrix work, on the tile that it holds.
#pragma once

#include "kernels/cuda/context.cuh"

namespace locres::cuda {

// One block, with adjacent threads on adjacent features: accesses coalesce, and avoid bank
// conflicts.
template <class T>
struct Block {
  using Scalar = T;
  using Vector = T;

  LOCRES_RULE static T load(const T* from) { return *from; }
  LOCRES_RULE static void store(T value, T* to) { *to = value; }

  template <class Body>
  __device__ __forceinline__ static void for_each(int rows, int width, Body body) {
    for (int i = static_cast<int>(threadIdx.x); i < rows * width; i += kThreads)
      body(i / width, i % width);
  }

  template <class Body>
  __device__ __forceinline__ static void for_points(int points, Body body) {
    for (int p = static_cast<int>(threadIdx.x); p < points; p += kThreads) body(p, p + 1);
  }
};

template <class T>
struct alignas(16) Quad {
  T at[4];
};

// Each thread keeps 4 × 4 results in registers. For four k at a time it loads four rows of weights
// and four inputs from each of its own rows, which its neighbours in the warp are reading too:
// eight wide loads for 64 multiply-adds.
//
//        in (tile)          weights (global, cached)          out (tile)
//      ─▶ · · k · ·            · · · · · · · ·             · · · · ▪ ▪ ▪ ▪     rows `groups` apart
//         · · · · ·      ×   k · · · · ▪ ▪ ▪ ▪      =      · · · · · · · ·
//      ─▶ · · k · ·            · · · · · · · ·             · · · · ▪ ▪ ▪ ▪
template <class T>
__device__ void product(const Product op, const Tile<T>& tile) {
  const int rows = op.streams * tile.points, groups = divide_up(rows, 4);
  Block<T>::for_each(groups, divide_up(op.width, 4), [&](int group, int quad) {
    const int column = 4 * quad;
    const auto quad_at = [=](const T* row) {
      return *reinterpret_cast<const Quad<T>*>(row + column);
    };
    const T* in[4];
    for (int i = 0; i < 4; ++i) in[i] = tile.row(op.in, std::min(group + i * groups, rows - 1));

    Quad<T> sums[4] = {};
    const auto accumulate = [&](int k, auto input_of) {
      const Quad<T> weights = quad_at(tile.uniforms + op.weights + k * op.out.pitch);
      for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) sums[i].at[j] += input_of(i) * weights.at[j];
      }
    };
    int k = 0;
    for (; k + 4 <= op.depth; k += 4) {
      Quad<T> inputs[4];
      for (int i = 0; i < 4; ++i) inputs[i] = *reinterpret_cast<const Quad<T>*>(in[i] + k);
      for (int step = 0; step < 4; ++step)
        accumulate(k + step, [&](int i) { return inputs[i].at[step]; });
    }
    for (; k < op.depth; ++k) accumulate(k, [&](int i) { return in[i][k]; });

    for (int i = 0; i < 4; ++i) {
      const int row = group + i * groups;
      if (row >= rows) continue;
      const Quad<T> addend = op.addend.exists() ? quad_at(tile.row(op.addend, row)) : Quad<T>{};
      const Quad<T> bias =
          op.bias >= 0 && row < tile.points ? quad_at(tile.uniforms + op.bias) : Quad<T>{};
      for (int j = 0; j < 4; ++j) sums[i].at[j] += T(op.factor) * addend.at[j] + bias.at[j];
      *reinterpret_cast<Quad<T>*>(tile.row(op.out, row) + column) = sums[i];
    }
  });
}

// For products too thin to be worth cuBLAS, and for each point's own gradient.
template <class T>
__device__ void weight_gradient(const WeightGradient op, const Tile<T>& tile) {
  const int groups = tile.gradient_stride == 0 ? 1 : tile.points;
  Block<T>::for_each(groups * op.left_width, op.right_width, [&](int index, int j) {
    const int p = index / op.left_width, i = index % op.left_width;
    T sum = 0;
    for (int row = p; row < op.streams * tile.points; row += groups) {
      sum += tile.row(op.left, row)[i] * tile.row(op.right, row)[j];
    }
    tile.gradient_of(p)[op.gradient + i * op.right.pitch + j] += sum;
  });
}

// Copies a slot to this tile's `room` rows of a tall matrix. Rows beyond its own are zeroed.
template <class T>
__device__ void stash(const Tile<T>& tile, Slot slot, int rows, int width, int room, T* to) {
  Block<T>::for_each(room, width, [&](int row, int j) {
    to[row * width + j] = row < rows ? tile.row(slot, row)[j] : T{0};
  });
}

}  // namespace locres::cuda
