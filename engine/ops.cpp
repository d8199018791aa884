#include "engine/ops.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace locres {
namespace {

void require_fit(bool fits, const char* op, Var a, Var b) {
  if (a.tape != b.tape) throw std::invalid_argument("the operands are on different tapes");
  if (fits) return;
  throw std::invalid_argument(fmt::format("{}: {} × {} does not fit {} × {}", op, a.shape().rows,
                                          a.shape().columns, b.shape().rows, b.shape().columns));
}

Var binary(Arithmetic::Kind kind, Var a, Var b) {
  const auto joint = [&](int m, int n) {
    require_fit(m == n || m == 1 || n == 1, "element-wise op", a, b);
    return m == 1 ? n : m;
  };
  const Shape shape{joint(a.shape().rows, b.shape().rows),
                    joint(a.shape().columns, b.shape().columns)};
  return a.tape->record({Op::arithmetic, shape, a.id, b.id, {kind}});
}

void require_inside(int first, int count, int width) {
  if (first < 0 || count < 1 || first + count > width) {
    throw std::invalid_argument(
        fmt::format("{} columns from column {} do not lie within {}", count, first, width));
  }
}

}  // namespace

Var apply(Function function, Var x) {
  return x.tape->record({Op::arithmetic, x.shape(), x.id, -1, {Arithmetic::unary, function}});
}

Var operator+(Var a, Var b) { return binary(Arithmetic::add, a, b); }
Var operator*(Var a, Var b) { return binary(Arithmetic::multiply, a, b); }
Var operator/(Var a, Var b) { return binary(Arithmetic::divide, a, b); }

Var pow(Var base, Var exponent) {
  // Small whole powers are products: quicker, and their derivatives stay finite at zero.
  for (int n = 0; n <= 8 && exponent.shape() == Shape{}; ++n) {
    if (!exponent.is(n)) continue;
    Var product = base.constant(1, base.shape());
    for (int i = 0; i < n; ++i) product = product * base;
    return product;
  }
  return binary(Arithmetic::power, base, exponent);
}

Var matmul(Var a, Var b) {
  require_fit(a.shape().columns == b.shape().rows, "matmul", a, b);
  return a.tape->record({Op::matmul, {a.shape().rows, b.shape().columns}, a.id, b.id});
}

Var transpose(Var x) {
  return x.tape->record({Op::transpose, {x.shape().columns, x.shape().rows}, x.id});
}

Var columns(Var x, int first, int count) {
  require_inside(first, count, x.shape().columns);
  return x.tape->record({Op::columns, {x.shape().rows, count}, x.id, -1, {}, first});
}

Var pad(Var x, int first, int width) {
  require_inside(first, x.shape().columns, width);
  return x.tape->record({Op::pad, {x.shape().rows, width}, x.id, -1, {}, first});
}

Var max(Var a, Var b) {
  const Var a_wins = apply<Step>(a - b);
  return a_wins * a + (1 - a_wins) * b;
}

Var min(Var a, Var b) { return -max(-a, -b); }

Var rows(Var x, int first, int count) { return transpose(columns(transpose(x), first, count)); }

Var concat(const std::vector<Var>& parts) {
  int width = 0;
  for (const Var part : parts) width += part.shape().columns;
  Var whole = parts.at(0).constant(0);
  int first = 0;
  for (const Var part : parts) {
    whole = whole + pad(part, first, width);
    first += part.shape().columns;
  }
  return whole;
}

Var broadcast(Var x, Shape shape) { return x * x.constant(1, shape); }

Var sum(Var x, Shape shape) {
  require_fit((shape.rows == 1 || shape.rows == x.shape().rows) &&
                  (shape.columns == 1 || shape.columns == x.shape().columns),
              "sum", x, x.constant(0, shape));
  if (shape.rows != x.shape().rows) x = matmul(x.constant(1, {1, x.shape().rows}), x);
  if (shape.columns != x.shape().columns) x = matmul(x, x.constant(1, {x.shape().columns, 1}));
  return x;
}

}  // namespace locres
