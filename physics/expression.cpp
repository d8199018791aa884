#include "physics/expression.hpp"

#include <algorithm>

#include "engine/error.hpp"
#include "kernels/jet.hpp"

namespace locres {
namespace {

constexpr int kMaxDepth = 1000;

std::optional<double> fold(const ExpressionNode& node) {
  const auto is_number = [](const Expression& e) {
    return !e || e->kind == ExpressionNode::number;
  };
  if (!node.a || !is_number(node.a) || !is_number(node.b)) return {};
  const double a = node.a->value, b = node.b ? node.b->value : 0;
  switch (node.kind) {
    case ExpressionNode::min: return std::min(a, b);
    case ExpressionNode::max: return std::max(a, b);
    case ExpressionNode::derivative: return 0;
    default: return calculate(node.operation, a, b);
  }
}

}  // namespace

Expression make_expression(ExpressionNode node) {
  if (const std::optional<double> value = fold(node)) {
    if (!std::isfinite(*value)) throw InputError("this comes to {}", *value);
    return number(*value);
  }
  const std::uint64_t bit = std::uint64_t{1} << node.index;
  if (node.kind == ExpressionNode::coordinate) node.axes = bit;
  if (node.kind == ExpressionNode::unknown) node.unknowns = bit;
  if (node.kind == ExpressionNode::field) node.fields = bit, node.axes = ~std::uint64_t{0};
  for (const Expression& child : {node.a, node.b}) {
    if (!child) continue;
    node.depth = std::max(node.depth, child->depth + 1);
    node.order = std::max(node.order, child->order);
    node.axes |= child->axes;
    node.jump_axes |= child->jump_axes;
    node.fields |= child->fields;
    node.unknowns |= child->unknowns;
  }
  if (node.operation == Arithmetic{Arithmetic::unary, function_id<Step>})
    node.jump_axes = node.axes;

  if (node.depth > kMaxDepth) throw InputError("operations are nested over {} deep", kMaxDepth);
  if (node.kind == ExpressionNode::derivative) {
    if (++node.order > kMaxOrder) throw InputError("derivatives go up to order {}", kMaxOrder);
    if ((node.jump_axes & bit) != 0) {
      throw InputError(
          "this differentiates across the jump of a step(), which would drop the condition that "
          "holds there");
    }
  }
  return std::make_shared<const ExpressionNode>(std::move(node));
}

Expression number(double value) { return make_expression({.value = value}); }

Expression combine(Arithmetic::Kind kind, Expression a, Expression b) {
  return make_expression({.kind = ExpressionNode::arithmetic,
                          .operation = {kind},
                          .a = std::move(a),
                          .b = std::move(b)});
}

Expression difference(Expression a, Expression b) {
  return combine(Arithmetic::add, std::move(a),
                 combine(Arithmetic::multiply, std::move(b), number(-1)));
}

}  // namespace locres
