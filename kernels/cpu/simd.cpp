// The tile interpreter for one instruction set, whose name the build gives as LOCRES_SIMD.
#include "kernels/cpu/simd.hpp"

#include "kernels/cpu/gemm.hpp"
#include "kernels/tile_ops.hpp"

namespace locres::cpu::LOCRES_SIMD {
namespace {

// One thread, with the features along its vector lanes.
template <class T>
struct Lanes {
  using Scalar = T;
  using Vector = Pack<T>;

  LOCRES_RULE static Vector load(const T* from) { return Vector::load(from); }
  LOCRES_RULE static void store(Vector vector, T* to) { vector.store(to); }

  template <class Body>
  LOCRES_RULE static void for_each(int rows, int width, Body body) {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < width; column += Vector::lanes) body(row, column);
    }
  }

  template <class Body>
  LOCRES_RULE static void for_points(int points, Body body) {
    body(0, points);
  }
};

// Out of line, so that a profile shows each op by name.
template <class Op, class T>
HWY_NOINLINE HWY_FLATTEN void run(const Op& op, const Tile<T>& tile) {
  TileOps<Lanes<T>>::run(op, tile);
}

template <class T>
HWY_NOINLINE void run(const Product& op, const Tile<T>& tile) {
  gemm<false, T>({.rows = op.streams * tile.points,
                  .depth = op.depth,
                  .width = op.width,
                  .a = tile.row(op.in),
                  .a_pitch = op.in.pitch,
                  .b = tile.uniforms + op.weights,
                  .b_pitch = op.out.pitch,
                  .out = tile.row(op.out),
                  .addend = op.addend.exists() ? tile.row(op.addend) : nullptr,
                  .out_pitch = op.out.pitch,
                  .factor = static_cast<T>(op.factor),
                  .bias = op.bias >= 0 ? tile.uniforms + op.bias : nullptr,
                  .bias_rows = op.bias >= 0 ? tile.points : 0});
}

// The sum runs over all rows, or over every `points`-th row for each point's own gradient.
template <class T>
HWY_NOINLINE void run(const WeightGradient& op, const Tile<T>& tile) {
  const int groups = tile.gradient_stride == 0 ? 1 : tile.points;
  for (int p = 0; p < groups; ++p) {
    T* gradient = tile.gradient_of(p) + op.gradient;
    gemm<true, T>({.rows = op.left_width,
                   .depth = op.streams * tile.points / groups,
                   .width = op.right_width,
                   .a = tile.row(op.left, p),
                   .a_pitch = groups * op.left.pitch,
                   .b = tile.row(op.right, p),
                   .b_pitch = groups * op.right.pitch,
                   .out = gradient,
                   .addend = gradient,
                   .out_pitch = op.right.pitch});
  }
}

template <class T>
HWY_FLATTEN void run_tile(const TileOp* ops, int count, const Tile<T>& tile) {
  for (int i = 0; i < count; ++i) visit_op(ops[i], [&](const auto& op) { run(op, tile); });
}

HWY_FLATTEN void adam(const AdamStep& given) {
  const AdamStep step = given;  // copies that no store can alias, so that the loop vectorises
  step.tick();
  const AdamClock now = *step.clock;
  with_scalar(step.precision, [&]<class T>(T) {
    for (int i = 0; i < step.size; ++i) step.update<T>(i, now);
  });
}

void add_product(const TransposedProduct& p) {
  const Gemm<double> g{p.rows, p.depth, p.width, p.a,   p.pitch,
                       p.b,    p.pitch, p.out,   p.out, p.out_pitch};
  if (!kHas32Registers || p.width != 3 * Pack<double>::lanes) return gemm<true>(g);
  for (int i = 0; i < 3 * p.rows; ++i)
    __builtin_prefetch(p.out + std::ptrdiff_t{i / 3} * p.out_pitch + i % 3 * Pack<double>::lanes, 1,
                       2);
  gemm_panel<true, 8, 3>(g, 0, 0);  // eight rows are one cache line of `a`
}

double multiply_add_loop(Precision precision, int repeats) {
  return with_scalar(precision, [&]<class T>(T) {
    using V = Pack<T>;
    V sums[kAccumulators];
#pragma GCC unroll 24
    for (int i = 0; i < kAccumulators; ++i) sums[i] = V(i + 2);
    for (int repeat = 0; repeat < repeats; ++repeat) {
#pragma GCC unroll 24
      for (V& sum : sums) sum = multiply_add(sum, V(0.75), V(0.25));
    }
    // Every lane tends to 1. Counting them by their sum keeps the loop from being optimised away.
    V total = V(0);
#pragma GCC unroll 24
    for (const V& sum : sums) total = total + sum;
    return 2.0 * repeats * hn::GetLane(hn::SumOfLanes(typename V::Tag(), total.raw));
  });
}

}  // namespace

extern const SimdTarget target;
const SimdTarget target = {LOCRES_SIMD_NAME,
                           Pack<float>::lanes * sizeof(float),
                           run_tile<float>,
                           run_tile<double>,
                           adam,
                           add_product,
                           multiply_add_loop};

}  // namespace locres::cpu::LOCRES_SIMD
