#include "engine/explain/tape_listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "engine/grad.hpp"
#include "engine/textbook.hpp"
#include "kernels/function_names.hpp"

namespace locres {
namespace {

constexpr int kPoints = TapeLister::kPoints;
constexpr int kLongestTape = 200'000;

std::string describe(Shape shape) {
  const auto length = [](int n) { return n == kPoints ? "N" : std::to_string(n); };
  return length(shape.rows) + "×" + length(shape.columns);
}

std::string text_of(const Node& node, const std::string& a, const std::string& b) {
  const int first = node.first_column;
  if (node.op == Op::matmul) return a + " @ " + b;
  if (node.op == Op::columns)
    return fmt::format("{}[:, {}:{}]", a, first, first + node.shape.columns);
  if (node.op == Op::pad) return fmt::format("pad({}, from {})", a, first);
  switch (node.arithmetic.kind) {
    case Arithmetic::add: return a + " + " + b;
    case Arithmetic::multiply: return a + " * " + b;
    case Arithmetic::divide: return a + " / " + b;
    case Arithmetic::power: return a + " ^ " + b;
    default: return fmt::format("{}({})", name_of(node.arithmetic.function), a);
  }
}

// What has no axis of points is done once a step, and costs a point nothing.
Cost cost_of(Var y) {
  const auto [rows, columns] = y.shape();
  const Op op = y.node().op;
  const int depth = op == Op::matmul ? y.a().shape().columns : 1;
  const bool is_kept_per_point = rows == kPoints || columns == kPoints;
  const double elements = 1.0 * rows * columns / kPoints;
  Cost cost{.steps = 1};
  if (op == Op::matmul && (is_kept_per_point || depth == kPoints))
    cost.products = 2.0 * rows * columns * depth / kPoints;
  if (op == Op::arithmetic && is_kept_per_point) cost.others = elements;
  if (op != Op::columns && is_kept_per_point) cost.bytes = elements * size_of(y.tape->precision());
  return cost;
}

// Sorts the fields and their derivatives by order, as the equations ask for them.
class OrderedScope final : public TextbookScope {
 public:
  using TextbookScope::TextbookScope;

  Var field(int network, int output) override {
    return note(TextbookScope::field(network, output), 0);
  }

  Var d(Var expression, int axis) override {
    if (tape().size() > kLongestTape) throw std::length_error("the tape is too long");
    int order = 0;
    for (const Var var : tape().ancestors({expression})) {
      if (orders_.contains(var)) order = std::max(order, orders_[var]);
    }
    const int first_new = tape().size();
    const Var derivative = TextbookScope::d(expression, axis);
    return derivative.id >= first_new && derivative.varies() ? note(derivative, order + 1)
                                                             : derivative;
  }

  std::map<int, std::vector<Var>> by_order;

 private:
  Var note(Var var, int order) {
    orders_[var] = order;
    return by_order[order].emplace_back(var);
  }

  std::map<Var, int> orders_;
};

}  // namespace

Section TapeLister::list(std::string title, const std::vector<Var>& roots) {
  Section section{std::move(title)};
  if (roots.empty()) return section;
  for (const Var y : roots.front().tape->ancestors(roots)) {
    const Node& node = y.node();
    if (lines_.contains(y)) continue;
    if (node.op == Op::constant) {
      names_[y] = fmt::format("{:.4g}{}", node.number,
                              node.shape == Shape{} ? "" : "[" + describe(node.shape) + "]");
    } else if (node.op == Op::transpose) {
      names_[y] = names_.at(y.a()) + "ᵀ";
      if (lines_.contains(y.a())) lines_[y] = lines_[y.a()];
    } else if (node.op != Op::leaf) {
      section.lines.push_back(line_of(y));
    } else {
      const std::string& name =
          names_.try_emplace(y, "fixed[" + describe(node.shape) + "]").first->second;
      if (y.varies()) section.lines.push_back({lines_[y] = name, describe(node.shape), "", {}, {}});
    }
  }
  return section;
}

Line TapeLister::line_of(Var y) {
  Line line{names_[y] = lines_[y] = fmt::format("%{}", ++count_),
            describe(y.shape()),
            text_of(y.node(), names_.at(y.a()), y.b() ? names_.at(y.b()) : ""),
            {},
            cost_of(y)};
  if (lines_.contains(y.a())) line.inputs.push_back(lines_[y.a()]);
  if (lines_.contains(y.b()) && y.b() != y.a()) line.inputs.push_back(lines_[y.b()]);
  return line;
}

Listing list_textbook(const Model& model, const Loss::Pass& pass, const Tensor& parameters,
                      const std::vector<std::string>& names) {
  Tape tape(parameters.device(), parameters.precision());
  const Weights weights = model.parameters.leaves(tape, parameters);
  std::map<Var, std::string> leaves;
  for (std::size_t i = 0; i < weights.size(); ++i)
    leaves[weights[i]] = model.parameters.list()[i].name;
  std::vector<Var> columns;
  for (int i = 0; i < pass.points->columns(); ++i) {
    leaves[columns.emplace_back(tape.symbol({kPoints, 1}))] =
        i < std::ssize(names) ? names[i] : fmt::format("column {}", i);
  }

  Listing listing{"the tape"};
  OrderedScope scope(tape, weights, model, columns);
  Var loss = tape.constant(0);
  try {
    for (const Var residual : scope.record(pass.residuals)) loss = loss + sum(square(residual));
  } catch (const std::length_error&) {
    return listing;
  }
  if (tape.size() > kLongestTape) return listing;

  TapeLister lister(leaves);
  const std::vector<Var> used = tape.ancestors({loss});  // u_xx, for one, needs no output layer
  for (const auto& [order, results] : scope.by_order) {
    std::vector<Var> roots;
    std::ranges::set_intersection(tape.ancestors(results), used, std::back_inserter(roots));
    listing.sections.push_back(
        lister.list(order == 0 ? "network" : fmt::format("derivatives of order {}", order), roots));
  }
  listing.sections.push_back(lister.list("residuals and loss", {loss}));
  listing.sections.push_back(lister.list("gradient by the parameters", grad(loss, weights)));
  return listing;
}

}  // namespace locres
