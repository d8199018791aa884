// A Highway vector that reads like a number, so that the rules in kernels/ apply to it unchanged.
#pragma once

#include <hwy/highway.h>
// Highway's maths must follow its core.
#include <hwy/contrib/math/math-inl.h>

#include <limits>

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

  // Highway's tanh and exp clamp their argument, which would turn NaN into a number and hide a
  // diverged run. Their errors are measured by tests/kernels/vector_math_test.cpp.
  LOCRES_RULE friend Pack tanh(Pack x) { return x.unless_nan(hn::Tanh(Tag(), x.raw)); }
  LOCRES_RULE friend Pack exp(Pack x) {
    constexpr double overflowing = sizeof(T) == 4 ? 100 : 800;
    return x.unless_nan(hn::Exp(Tag(), hn::Min(x.raw, Pack(overflowing).raw)));
  }
  LOCRES_RULE friend Pack sin(Pack x) { return hn::Sin(Tag(), x.raw); }
  LOCRES_RULE friend Pack cos(Pack x) { return hn::Cos(Tag(), x.raw); }

 private:
  LOCRES_RULE Pack unless_nan(Raw result) const {
    return hn::IfThenElse(hn::Eq(raw, raw), result, raw);
  }
};

}  // namespace locres::cpu::LOCRES_SIMD
