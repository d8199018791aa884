// The CPU's inner loops. simd.cpp is compiled once per instruction set, and each copy fills in one
// `SimdTarget`; the back end picks among them at run time.
#pragma once

#include <vector>

#include "kernels/adam.hpp"
#include "kernels/tile.hpp"

namespace locres::cpu {

template <class T>
using TileRunner = void (*)(const TileOp* ops, int count, const Tile<T>& tile);

// out += aᵀ · b, where a is depth × rows and b is depth × width, in whole vectors.
struct TransposedProduct {
  int rows, depth, width;
  const double *a, *b;
  int pitch;  // of a and b
  double* out;
  int out_pitch;
};

struct SimdTarget {
  const char* name;
  int vector_bytes;
  TileRunner<float> run_f32;
  TileRunner<double> run_f64;
  void (*adam)(const AdamStep& step);
  void (*add_product)(const TransposedProduct& product);
  // Does nothing but independent multiply-adds, to measure the peak; returns the flops done.
  double (*multiply_add)(Precision precision, int repeats);
};

// Those that this processor can run, the best first.
std::vector<const SimdTarget*> simd_targets();

}  // namespace locres::cpu
