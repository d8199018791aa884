// A Highway vector that reads like a number, so that the rules in kernels/ apply to it unchanged.
#pragma once

#include <hwy/highway.h>
// Highway's maths must follow its core.
#include <hwy/contrib/math/math-inl.h>

#include <limits>
#include <numbers>

#include "kernels/portable.hpp"

namespace locres::cpu::LOCRES_SIMD {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct Pack {
  using Tag = hn::ScalableTag<T>;
  using Raw = hn::Vec<Tag>;
  static constexpr int lanes = hn::MaxLanes(Tag());

  Raw raw;

  Pack() = default;
  LOCRES_RULE Pack(Raw vector) : raw(vector) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  LOCRES_RULE explicit Pack(Number number) : raw(hn::Set(Tag(), static_cast<T>(number))) {}

  LOCRES_RULE static Pack load(const T* from) { return hn::LoadU(Tag(), from); }
  LOCRES_RULE void store(T* to) const { hn::StoreU(raw, Tag(), to); }

  LOCRES_RULE friend Pack operator+(Pack a, Pack b) { return hn::Add(a.raw, b.raw); }
  LOCRES_RULE friend Pack operator-(Pack a, Pack b) { return hn::Sub(a.raw, b.raw); }
  LOCRES_RULE friend Pack operator*(Pack a, Pack b) { return hn::Mul(a.raw, b.raw); }
  LOCRES_RULE friend Pack operator-(Pack a) { return hn::Neg(a.raw); }
  LOCRES_RULE friend Pack multiply_add(Pack a, Pack b, Pack c) {
    return hn::MulAdd(a.raw, b.raw, c.raw);
  }

  // tanh and exp clamp their argument, which would turn NaN into a number and hide a diverged run.
  // tests/kernels/vector_math_test.cpp measures their errors.

  // tanh x = (e²ˣ − 1) / (e²ˣ + 1), in half the operations that Highway's takes.
  LOCRES_RULE friend Pack tanh(Pack x) {
    const Pack clamped = hn::Min(hn::Max(x.raw, Pack(-20).raw), Pack(20).raw);
    const Pack e = expm1(clamped + clamped);
    return x.unless_nan(hn::Div(e.raw, (e + Pack(2)).raw));
  }
  LOCRES_RULE friend Pack exp(Pack x) {
    constexpr double overflowing = sizeof(T) == 4 ? 100 : 800;
    return x.unless_nan(hn::Exp(Tag(), hn::Min(x.raw, Pack(overflowing).raw)));
  }
  LOCRES_RULE friend Pack sin(Pack x) { return hn::Sin(Tag(), x.raw); }
  LOCRES_RULE friend Pack cos(Pack x) { return hn::Cos(Tag(), x.raw); }

 private:
  // With y = n ln 2 + r and |r| ≤ ln 2 / 2, eʸ − 1 = 2ⁿ (eʳ − 1) + (2ⁿ − 1). For |y| up to 80.
  LOCRES_RULE static Pack expm1(Pack y) {
    constexpr int mantissa = std::numeric_limits<T>::digits - 1;
    constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
    // Adding this rounds to a whole number, and leaves the exponent of 2ⁿ in the lowest bits.
    const Pack shifter(1.5 * static_cast<double>(std::uint64_t{1} << mantissa) + bias);
    const Pack shifted = multiply_add(y, Pack(std::numbers::log2e), shifter);
    const Pack n = shifted - shifter;
    const auto bits = hn::BitCast(hn::RebindToUnsigned<Tag>(), shifted.raw);
    const Pack two_to_n = hn::BitCast(Tag(), hn::ShiftLeft<mantissa>(bits));

    // ln 2 in two parts, the first so short that its product with n is exact.
    // NOLINTNEXTLINE(modernize-use-std-numbers)
    constexpr long double high = 0x1.62e4p-1, low = std::numbers::ln2_v<long double> - high;
    const Pack r = multiply_add(n, Pack(-low), multiply_add(n, Pack(-high), y));

    // Taylor's series, (eʳ − 1 − r) / r², by Horner's rule.
    constexpr int degree = sizeof(T) == 4 ? 7 : 13;
    double coefficient = sizeof(T) == 4 ? 1 / 5040.0 : 1 / 6227020800.0;  // 1 / degree!
    Pack series(coefficient);
#pragma GCC unroll 13
    for (int k = degree; k > 2; --k) series = multiply_add(series, r, Pack(coefficient *= k));
    return multiply_add(two_to_n, multiply_add(series, r * r, r), two_to_n - Pack(1));
  }

  LOCRES_RULE Pack unless_nan(Raw result) const {
    return hn::IfThenElse(hn::Eq(raw, raw), result, raw);
  }
};

}  // namespace locres::cpu::LOCRES_SIMD
