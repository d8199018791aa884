// The syntax tree of the expression language. A `let` name is its subtree, shared.
#pragma once

#include <memory>
#include <optional>

#include "kernels/arithmetic.hpp"

namespace locres {

struct ExpressionNode;
using Expression = std::shared_ptr<const ExpressionNode>;

struct ExpressionNode {
  enum Kind : std::uint8_t { number, coordinate, field, unknown, arithmetic, min, max, derivative };

  Kind kind = number;
  double value = 0;  // of a number
  int index = 0;     // of a coordinate, field or unknown; a derivative's axis
  Arithmetic operation{};
  Expression a{}, b{};

  // Gathered from the whole subtree. The masks have a bit for each axis, field or unknown.
  int depth = 1;
  int order = 0;  // of nested derivatives
  std::uint64_t axes = 0, jump_axes = 0, fields = 0, unknowns = 0;
};

// Fills in the gathered members, and turns what is made of numbers alone into a number.
Expression make_expression(ExpressionNode node);

Expression number(double value);
Expression combine(Arithmetic::Kind kind, Expression a, Expression b);
Expression difference(Expression a, Expression b);

struct Equation {
  Expression left, right;

  Expression residual() const { return difference(left, right); }
};

}  // namespace locres
