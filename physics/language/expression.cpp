#include "physics/language/expression.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "engine/support/error.hpp"
#include "kernels/jet.hpp"

namespace locres {
namespace {

constexpr const char* kAcrossJump =
    R"(this differentiates across a jump, which would drop the flux condition that holds there.
A step() jumps, and so does the slope of a table, or of abs, min or max of the coordinates.
Give each material a field of its own, and join them on the edge between:
    "equations": [{"in": "left", "hold": "k1*u1_xx"}, {"in": "right", "hold": "k2*u2_xx"}],
    "conditions": [{"at": "left", "hold": ["u1 = u2", "k1*u1_n = k2*u2_n"]}]
The derivative is here:)";

// Of a node whose operands have the values a and b.
double value_of(const ExpressionNode& node, double a, double b) {
  switch (node.kind) {
    case ExpressionNode::min: return std::min(a, b);
    case ExpressionNode::max: return std::max(a, b);
    case ExpressionNode::arithmetic: return calculate(node.operation, a, b);
    default: return node.value;  // a number's, and the zero of a number's derivative
  }
}

bool is_number(const Expression& e) { return !e || e->kind == ExpressionNode::number; }

template <class F>
bool applies(const ExpressionNode& node) {
  return node.kind == ExpressionNode::arithmetic &&
         node.operation == Arithmetic{Arithmetic::unary, function_id<F>};
}

bool are_alike(const Expression& a, const Expression& b, int depth = 8) {
  if (a == b || !a || !b || depth == 0) return a == b;
  return a->kind == b->kind && a->value == b->value && a->index == b->index &&
         a->operation == b->operation && are_alike(a->a, b->a, depth - 1) &&
         are_alike(a->b, b->b, depth - 1);
}

// abs(z)/z or z/abs(z)
bool is_sign(const ExpressionNode& node) {
  const auto is_abs_of = [](const Expression& a, const Expression& b) {
    return applies<Abs>(*a) && are_alike(a->a, b);
  };
  return node.operation.kind == Arithmetic::divide &&
         (is_abs_of(node.a, node.b) || is_abs_of(node.b, node.a));
}

void gather(ExpressionNode& node) {
  if (node.kind == ExpressionNode::coordinate) node.axes = bit(node.index);
  if (node.kind == ExpressionNode::variable)
    node.axes = node.along, node.variables = bit(node.index);
  if (node.kind == ExpressionNode::table)
    node.axes = node.kink_axes = node.along, node.tables = bit(node.index);
  if (node.kind == ExpressionNode::normal || node.kind == ExpressionNode::normal_derivative)
    node.normal_axes = node.along;
  for (const Expression& child : {node.a, node.b}) {
    if (!child) continue;
    node.depth = std::max(node.depth, child->depth + 1);
    node.order = std::max(node.order, child->order);
    node.axes |= child->axes;
    node.variables |= child->variables;
    node.tables |= child->tables;
    node.normal_axes |= child->normal_axes;
    node.kink_axes |= child->kink_axes;
    node.jump_axes |= child->jump_axes;
  }
  if (applies<Step>(node) || is_sign(node)) node.jump_axes = node.axes;
  // max(u, 0)² is a common and smooth form, so only kinks at known places count.
  const bool kinks =
      applies<Abs>(node) || node.kind == ExpressionNode::min || node.kind == ExpressionNode::max;
  if (kinks && node.is_known()) node.kink_axes = node.axes;
}

void differentiate(ExpressionNode& node) {
  const bool along_normal = node.kind == ExpressionNode::normal_derivative;
  const Mask way = along_normal ? node.along : bit(node.index);
  if (++node.order > kMaxOrder) throw InputError("derivatives go up to order {}", kMaxOrder);
  if ((node.jump_axes & way) != 0) throw InputError("{}", kAcrossJump);
  if (!along_normal && (node.normal_axes & way) != 0) {
    throw InputError("a normal has no derivative in space; for ∂u_x/∂n, write u_xn");
  }
  node.jump_axes |= node.kink_axes & way;
}

}  // namespace

Mask mask_of(const std::vector<int>& indices) {
  Mask mask = 0;
  for (const int index : indices) mask |= bit(index);
  return mask;
}

Expression make_expression(ExpressionNode node) {
  if (node.a && is_number(node.a) && is_number(node.b)) {
    const double value = value_of(node, node.a->value, node.b ? node.b->value : 0);
    if (!std::isfinite(value)) throw InputError("this comes to {}", value);
    return number(value);
  }
  gather(node);

  if (node.kind == ExpressionNode::derivative || node.kind == ExpressionNode::normal_derivative)
    differentiate(node);
  return std::make_shared<const ExpressionNode>(std::move(node));
}

Expression number(double value) { return make_expression({.value = value}); }

Expression derivative(Expression of, int axis) {
  return make_expression({.kind = ExpressionNode::derivative, .index = axis, .a = std::move(of)});
}

Expression combine(Arithmetic::Kind kind, Expression a, Expression b) {
  return make_expression({.kind = ExpressionNode::arithmetic,
                          .operation = {kind},
                          .a = std::move(a),
                          .b = std::move(b)});
}

Expression operator+(Expression a, Expression b) {
  return combine(Arithmetic::add, std::move(a), std::move(b));
}

Expression operator-(Expression a, Expression b) {
  return std::move(a) + std::move(b) * number(-1);
}

Expression operator*(Expression a, Expression b) {
  return combine(Arithmetic::multiply, std::move(a), std::move(b));
}

bool Calculator::accepts(const Expression& expression) {
  const ExpressionNode& root = *expression;
  return root.is_known() && root.order == 0 && root.tables == 0 && root.normal_axes == 0;
}

Calculator::Calculator(const Expression& expression) {
  if (!accepts(expression)) {
    throw InputError("only arithmetic on coordinates and constants can stand here");
  }
  std::map<Expression, int> done{{nullptr, 0}};
  const std::function<int(const Expression&)> add = [&](const Expression& node) {
    if (!done.contains(node)) {
      steps_.push_back({node, add(node->a), add(node->b)});
      done[node] = static_cast<int>(steps_.size()) - 1;
    }
    return done[node];
  };
  add(expression);
}

double Calculator::operator()(std::span<const double> point) const {
  std::vector<double> values(steps_.size());
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const auto& [node, a, b] = steps_[i];
    values[i] = node->kind == ExpressionNode::coordinate ? point[node->index]
                                                         : value_of(*node, values[a], values[b]);
  }
  return values.back();
}

}  // namespace locres
