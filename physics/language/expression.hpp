// The syntax tree of the expression language. A `let` name is its subtree, shared.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/arithmetic.hpp"

namespace locres {

struct ExpressionNode;
using Expression = std::shared_ptr<const ExpressionNode>;

// A bit for each axis, variable or table.
using Mask = std::uint64_t;
inline constexpr int kMaskBits = 64;
constexpr Mask bit(int index) { return Mask{1} << index; }
constexpr bool has(Mask mask, int index) { return (mask & bit(index)) != 0; }
Mask mask_of(const std::vector<int>& indices);

struct ExpressionNode {
  enum Kind : std::uint8_t {
    number,      // `value`
    coordinate,  // along axis `index`
    normal,      // the outward normal's component along axis `index`
    variable,    // field or unknown `index`: what training finds
    table,       // lookup table `index`
    column,      // extra column `index` of the points, such as an observed value
    arithmetic,
    min,
    max,
    derivative,         // of `a` along axis `index`
    normal_derivative,  // of `a`
  };

  Kind kind = number;
  double value = 0;
  int index = 0;
  Arithmetic operation{};
  Expression a{}, b{};
  Mask along = 0;  // the axes that a variable or a table depends on, or that a normal spans

  // Gathered from the whole subtree.
  int depth = 1;
  int order = 0;  // of nested derivatives
  Mask axes = 0, variables = 0, tables = 0;
  Mask normal_axes = 0;  // not zero if it needs a normal
  Mask kink_axes = 0;    // along which its slope may jump
  Mask jump_axes = 0;    // along which its value may

  bool is_known() const { return variables == 0; }
};

// Fills in the gathered members, and turns what is made of numbers alone into a number.
Expression make_expression(ExpressionNode node);

Expression number(double value);
Expression derivative(Expression of, int axis);
Expression combine(Arithmetic::Kind kind, Expression a, Expression b);
Expression operator+(Expression a, Expression b);
Expression operator-(Expression a, Expression b);
Expression operator*(Expression a, Expression b);

struct Equation {
  Expression left, right;

  Expression residual() const { return left - right; }
};

// Evaluates plain arithmetic on the coordinates, one point at a time. All else runs on a plan.
class Calculator {
 public:
  static bool accepts(const Expression& expression);
  explicit Calculator(const Expression& expression);  // throws InputError if it is not so plain
  double operator()(std::span<const double> point) const;

 private:
  struct Step {
    Expression node;
    int a = 0, b = 0;  // earlier steps
  };

  std::vector<Step> steps_;
};

}  // namespace locres
