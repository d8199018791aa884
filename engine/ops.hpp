// Writing on the tape. Element-wise ops broadcast a single row or column, as NumPy does.
#pragma once

#include "engine/tape.hpp"

namespace locres {

// The primitives: each has a rule in grad.cpp.
Var apply(Function function, Var x);
Var operator+(Var a, Var b);
Var operator*(Var a, Var b);
Var operator/(Var a, Var b);
Var pow(Var base, Var exponent);
Var matmul(Var a, Var b);
Var transpose(Var x);
Var columns(Var x, int first, int count);
Var pad(Var x, int first, int width);  // x from column `first` on, among zeros

// The rest are made of those, and so need no rule.
template <class F>
Var apply(Var x) {
  return apply(function_id<F>, x);
}
inline Var tanh(Var x) { return apply<Tanh>(x); }
inline Var silu(Var x) { return apply<Silu>(x); }
inline Var gaussian(Var x) { return apply<Gaussian>(x); }
inline Var softplus(Var x) { return apply<Softplus>(x); }
inline Var square(Var x) { return apply<Square>(x); }
inline Var sqrt(Var x) { return apply<Sqrt>(x); }
inline Var exp(Var x) { return apply<Exp>(x); }
inline Var log(Var x) { return apply<Log>(x); }
inline Var sin(Var x) { return apply<Sin>(x); }
inline Var cos(Var x) { return apply<Cos>(x); }
inline Var sinh(Var x) { return apply<Sinh>(x); }
inline Var cosh(Var x) { return apply<Cosh>(x); }

inline Var operator+(Var a, double b) { return a + a.constant(b); }
inline Var operator+(double a, Var b) { return b + a; }
inline Var operator*(Var a, double b) { return a * a.constant(b); }
inline Var operator*(double a, Var b) { return b * a; }
inline Var operator/(Var a, double b) { return a / a.constant(b); }
inline Var operator/(double a, Var b) { return b.constant(a) / b; }
inline Var operator-(Var x) { return x * -1; }
inline Var operator-(Var a, Var b) { return a + -b; }
inline Var operator-(Var a, double b) { return a + -b; }
inline Var operator-(double a, Var b) { return a + -b; }

// A leaf's values, in a leaf that `grad` does not follow back to it.
inline Var detach(Var leaf) { return leaf.tape->leaf(leaf.value()); }

Var max(Var a, Var b);
Var min(Var a, Var b);
Var rows(Var x, int first, int count);
Var concat(const std::vector<Var>& parts);  // side by side
Var broadcast(Var x, Shape shape);
Var sum(Var x, Shape shape = {});  // undoes a broadcast from `shape`

}  // namespace locres
