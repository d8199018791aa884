#include "physics/problem/formula_text.hpp"

#include "kernels/function_names.hpp"

namespace locres {
namespace {

constexpr int kDeepestShown = 6;

struct Text {
  enum Binding : std::uint8_t { sum, product, power, atom };

  std::string words;
  Binding binding = atom;

  std::string within(Binding outer) const { return binding < outer ? "(" + words + ")" : words; }
};

// The parser reads −a as a · −1.
bool is_negation(const ExpressionNode& node) {
  return node.kind == ExpressionNode::arithmetic && node.operation.kind == Arithmetic::multiply &&
         node.b->kind == ExpressionNode::number && node.b->value == -1;
}

class Printer {
 public:
  explicit Printer(const Problem& problem) : problem_(problem) {}

  Text print(const Expression& expression, int depth) const {
    const auto let = std::ranges::find(problem_.lets, expression, &Quantity::expression);
    if (let != problem_.lets.end() && (depth > 0 || !expression->a)) return {let->name};
    if (depth == kDeepestShown && expression->a) return {"..."};

    const ExpressionNode& node = *expression;
    const auto part = [&](const Expression& operand) { return print(operand, depth + 1).words; };
    switch (node.kind) {
      case ExpressionNode::number:
        return {fmt::format("{:.6g}", node.value), node.value < 0 ? Text::sum : Text::atom};
      case ExpressionNode::coordinate: return {axis(node)};
      case ExpressionNode::normal: return {fmt::format("normal({})", axis(node))};
      case ExpressionNode::variable: return {problem_.variables[node.index].name};
      case ExpressionNode::min: return {fmt::format("min({}, {})", part(node.a), part(node.b))};
      case ExpressionNode::max: return {fmt::format("max({}, {})", part(node.a), part(node.b))};
      case ExpressionNode::derivative: return derivative(node.a, part(node.a), axis(node));
      case ExpressionNode::normal_derivative: return derivative(node.a, part(node.a), "n");
      case ExpressionNode::arithmetic: return arithmetic(node, depth + 1);
      default: return {"[data]"};
    }
  }

 private:
  const std::string& axis(const ExpressionNode& node) const {
    return problem_.domain.names[node.index];
  }

  static Text derivative(const Expression& of, const std::string& text, const std::string& axis) {
    if (text.find_first_of(" ()*/^.-") != std::string::npos)
      return {fmt::format("d({}, {})", text, axis)};
    const bool has_subscript =
        of->kind == ExpressionNode::derivative || of->kind == ExpressionNode::normal_derivative;
    return {text + (has_subscript ? "" : "_") + axis};
  }

  Text arithmetic(const ExpressionNode& node, int depth) const {
    const Text a = print(node.a, depth);
    if (is_negation(node)) return {"-" + a.within(Text::product), Text::sum};
    const auto join = [&](const char* sign, Text::Binding binding, const Expression& b,
                          Text::Binding right) {
      const Text::Binding left = binding == Text::power ? Text::atom : binding;
      return Text{a.within(left) + sign + print(b, depth).within(right), binding};
    };
    switch (node.operation.kind) {
      case Arithmetic::multiply: return join("*", Text::product, node.b, Text::product);
      case Arithmetic::divide: return join("/", Text::product, node.b, Text::power);
      case Arithmetic::power: return join("^", Text::power, node.b, Text::power);
      case Arithmetic::add:
        if (is_negation(*node.b)) return join(" - ", Text::sum, node.b->a, Text::product);
        if (node.b->kind == ExpressionNode::number && node.b->value < 0)
          return join(" - ", Text::sum, number(-node.b->value), Text::product);
        return join(" + ", Text::sum, node.b, Text::sum);
      default: break;
    }
    return {fmt::format("{}({})", name_of(node.operation.function), a.words)};
  }

  const Problem& problem_;
};

}  // namespace

std::string formula_text(const Expression& expression, const Problem& problem) {
  return Printer(problem).print(expression, 0).words;
}

}  // namespace locres
