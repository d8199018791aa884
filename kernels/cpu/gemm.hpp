// The one matrix product behind a layer's forward pass, input gradient and weight gradient.
//
//            b: a few vectors ─▶ ┌───┬───┐
//     a: one scalar per row,     ├───┼───┤   A block of the result stays in registers while k runs
//     broadcast to all lanes ─▶  ├───┼───┤   over the depth, so every load feeds several products.
//                                └───┴───┘
#pragma once

#include "kernels/cpu/pack.hpp"

namespace locres::cpu::LOCRES_SIMD {

// out = factor · addend + a · b, plus the bias on the first rows. `width` is rounded up to whole
// vectors, which the pitches leave room for.
template <class T>
struct Gemm {
  int rows, depth, width;
  const T* a;
  int a_pitch;
  const T* b;
  int b_pitch;
  T* out;
  const T* addend;  // or null; its pitch is out's
  int out_pitch;
  T factor = 1;
  const T* bias = nullptr;
  int bias_rows = 0;
};

inline constexpr bool kHas32Registers = HWY_ARCH_ARM_A64 || HWY_MAX_BYTES >= 64;
inline constexpr int kAccumulators = kHas32Registers ? 24 : 12;

// Out of line, and with few live addresses: otherwise GCC spills vectors inside the loop over k.
template <bool TransposeA, int Rows, int Vectors, class T>
HWY_NOINLINE void gemm_block(const Gemm<T>& g, int row, int column) {
  using V = Pack<T>;
  const std::ptrdiff_t row_step = TransposeA ? 1 : g.a_pitch;
  const std::ptrdiff_t depth_step = TransposeA ? g.a_pitch : 1;
  const T* a = g.a + row * row_step;
  const T* b = g.b + column;

  V sum[Rows][Vectors];
#pragma GCC unroll 24
  for (int i = 0; i < Rows * Vectors; ++i) sum[i / Vectors][i % Vectors] = V(0);

#pragma GCC unroll 1
  for (int k = g.depth; k > 0; --k, a += depth_step, b += g.b_pitch) {
    V right[Vectors];
#pragma GCC unroll 4
    for (int j = 0; j < Vectors; ++j) right[j] = V::load(b + j * V::lanes);
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
      const V left = V(a[i * row_step]);
#pragma GCC unroll 4
      for (int j = 0; j < Vectors; ++j) sum[i][j] = multiply_add(left, right[j], sum[i][j]);
    }
  }

  const auto for_each_sum = [&](auto* at, std::ptrdiff_t pitch, int rows, auto body) LOCRES_INLINE {
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i, at += pitch) {
      if (i == rows) break;
#pragma GCC unroll 4
      for (int j = 0; j < Vectors; ++j) body(sum[i][j], at + j * V::lanes);
    }
  };
  const std::ptrdiff_t start = std::ptrdiff_t{row} * g.out_pitch + column;
  if (g.addend) {
    const V factor(g.factor);
    for_each_sum(g.addend + start, g.out_pitch, Rows, [&](V& s, const T* at) LOCRES_INLINE {
      s = multiply_add(factor, V::load(at), s);
    });
  }
  if (row < g.bias_rows) {
    for_each_sum(g.bias + column, 0, g.bias_rows - row,
                 [](V& s, const T* at) LOCRES_INLINE { s = s + V::load(at); });
  }
  for_each_sum(g.out + start, g.out_pitch, Rows, [](V& s, T* at) LOCRES_INLINE { s.store(at); });
}

// Covers the rows from `row` on with blocks of `Rows`, and what is left with smaller ones.
template <bool TransposeA, int Rows, int Vectors, class T>
void gemm_panel(const Gemm<T>& g, int row, int column) {
  // A block of one or two rows has too few sums to hide latency: 6 + 2 is done as 4 + 4.
  const auto leaves_sliver = [&] { return Rows == 6 && g.rows - row == 8; };
  for (; row + Rows <= g.rows && !leaves_sliver(); row += Rows) {
    gemm_block<TransposeA, Rows, Vectors>(g, row, column);
  }
  if constexpr (Rows > 1) {
    if (row < g.rows) gemm_panel<TransposeA, (Rows > 4 ? 4 : Rows / 2), Vectors>(g, row, column);
  }
}

template <bool TransposeA, class T>
void gemm(const Gemm<T>& g) {
  constexpr int lanes = Pack<T>::lanes;
  constexpr int usual = kAccumulators / 6;
  for (int column = 0; column < g.width;) {
    const int left = divide_up(g.width - column, lanes);
    const int vectors =
        left == usual + 1 ? 3 : (left < usual ? left : usual);  // never 1 after more
    if (vectors == 1) gemm_panel<TransposeA, 8, 1>(g, 0, column);
    if (vectors == 2) gemm_panel<TransposeA, 6, 2>(g, 0, column);
    if (vectors == 3) gemm_panel<TransposeA, kHas32Registers ? 6 : 4, 3>(g, 0, column);
    if constexpr (kHas32Registers) {
      if (vectors == 4) gemm_panel<TransposeA, 6, 4>(g, 0, column);
    }
    column += vectors * lanes;
  }
}

}  // namespace locres::cpu::LOCRES_SIMD
