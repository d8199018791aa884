#include "physics/loss/recorder.hpp"

#include "engine/device.hpp"
#include "engine/plan/fused.hpp"

namespace locres {
namespace {

class Recorder {
 public:
  Recorder(Scope& scope, const PointLayout& layout, const VariableRecorder& variable)
      : scope_(scope), layout_(layout), variable_(variable) {}

  Var record(const Expression& expression) {
    Var& known = recorded_[expression.get()];  // a `let` name is recorded once, however often used
    if (known) return known;
    const std::optional<int> column = layout_.source_column(expression);
    return known = column ? scope_.column(*column) : record_node(*expression);
  }

 private:
  Var record_node(const ExpressionNode& node) {
    const Var a = node.a ? record(node.a) : Var{}, b = node.b ? record(node.b) : Var{};
    switch (node.kind) {
      case ExpressionNode::number: return scope_.constant(node.value);
      case ExpressionNode::coordinate: return scope_.column(node.index);
      case ExpressionNode::normal: return scope_.column(layout_.normal_column(node.index));
      case ExpressionNode::variable: return variable_(scope_, node.index);
      case ExpressionNode::table: return interpolate(node.index);
      case ExpressionNode::column: return scope_.column(layout_.columns() + node.index);
      case ExpressionNode::derivative: return scope_.d(a, node.index);
      case ExpressionNode::normal_derivative: return along_normal(a, node.along);
      case ExpressionNode::min: return min(a, b);
      case ExpressionNode::max: return max(a, b);
      case ExpressionNode::arithmetic: break;
    }
    switch (node.operation.kind) {
      case Arithmetic::add: return a + b;
      case Arithmetic::multiply: return a * b;
      case Arithmetic::divide: return a / b;
      case Arithmetic::power: return pow(a, b);
      default: return apply(node.operation.function, a);
    }
  }

  // n · ∇a
  Var along_normal(Var a, Mask axes) {
    Var sum = scope_.constant(0);
    for (int axis = 0; axis < kMaxAxes; ++axis) {
      if (has(axes, axis))
        sum = sum + scope_.column(layout_.normal_column(axis)) * scope_.d(a, axis);
    }
    return sum;
  }

  // The polynomial of lookup_table.hpp, by Horner's rule from the last axis to the first.
  Var interpolate(int index) {
    const auto [table, first] = layout_.table(index);
    const int axes = static_cast<int>(table.axes().size());
    std::vector<Var> c;
    for (int i = axes; i < table.columns(); ++i) c.push_back(scope_.column(first + i));
    for (int i = axes - 1; i >= 0; --i) {
      const Var step = scope_.column(table.axes()[i]) - scope_.column(first + i);
      for (int k = 0; k < 1 << i; ++k) c[k] = c[k] + step * c[k + (1 << i)];
    }
    return c.front();
  }

  Scope& scope_;
  const PointLayout& layout_;
  const VariableRecorder& variable_;
  std::map<const ExpressionNode*, Var> recorded_;
};

}  // namespace

Equations record(std::vector<Expression> expressions, PointLayout layout,
                 VariableRecorder variable) {
  return [expressions = std::move(expressions), layout = std::move(layout),
          variable = std::move(variable)](Scope& scope) {
    Recorder recorder(scope, layout, variable);
    std::vector<Var> results;
    for (const Expression& expression : expressions) results.push_back(recorder.record(expression));
    return results;
  };
}

Expression extra_column(int index) {
  return make_expression({.kind = ExpressionNode::column, .index = index});
}

std::vector<double> known_values(const Expression& expression, std::span<const Point> points,
                                 const Place& place, const Problem& problem) {
  const PointLayout layout(problem, {expression}, place);
  std::vector<double> rows;
  for (const Point& point : points) layout.append(point, rows);
  const Device cpu = open_device("cpu", 1).device;
  return FusedValues({}, std::make_shared<Points>(cpu, layout.columns(), rows),
                     record({expression}, layout, {}), 1, Tensor(cpu, Precision::f64, {1, 0}))
      .run()
      .values();
}

}  // namespace locres
