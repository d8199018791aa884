// The element-wise operations, shared by tensors, per-point formulas and constant folding.
#pragma once

#include "kernels/functions.hpp"

namespace locres {

struct Arithmetic {
  enum Kind : std::uint8_t { unary, add, multiply, divide, power };
  Kind kind = unary;
  Function function{};  // when unary

  bool operator==(const Arithmetic&) const = default;
};

// Calls `loop(operation)`, where `operation(a, b)` does the arithmetic, so that the choice is made
// once, outside the loop. A unary operation ignores b.
template <class Loop>
LOCRES_RULE void with_operation(Arithmetic arithmetic, Loop loop) {
  switch (arithmetic.kind) {
    case Arithmetic::unary:
      return Functions::visit(arithmetic.function, [&](auto f) LOCRES_INLINE {
        loop([](auto a, auto /*b*/) LOCRES_INLINE { return decltype(f)::value(a); });
      });
    case Arithmetic::add: return loop([](auto a, auto b) LOCRES_INLINE { return a + b; });
    case Arithmetic::multiply: return loop([](auto a, auto b) LOCRES_INLINE { return a * b; });
    case Arithmetic::divide: return loop([](auto a, auto b) LOCRES_INLINE { return a / b; });
    case Arithmetic::power:
      return loop([](auto a, auto b) LOCRES_INLINE { return std::pow(a, b); });
  }
}

template <class T>
LOCRES_RULE T calculate(Arithmetic arithmetic, T a, T b) {
  T result{};
  with_operation(arithmetic, [&](auto operation) LOCRES_INLINE { result = operation(a, b); });
  return result;
}

}  // namespace locres
