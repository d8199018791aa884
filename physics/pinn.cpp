#include "physics/pinn.hpp"

#include <algorithm>

#include "engine/fused.hpp"
#include "physics/weighting.hpp"

namespace locres {
namespace {

// Writes expressions on a scope's tape.
class Recorder {
 public:
  Recorder(Scope& scope, std::vector<Var> unknowns)
      : scope_(scope), unknowns_(std::move(unknowns)) {}

  Var record(const Expression& expression) {
    Var& known = recorded_[expression.get()];  // a `let` name is recorded once, however often used
    if (!known) known = record_node(*expression);
    return known;
  }

 private:
  Var record_node(const ExpressionNode& node) {
    const Var a = node.a ? record(node.a) : Var{}, b = node.b ? record(node.b) : Var{};
    switch (node.kind) {
      case ExpressionNode::number: return scope_.constant(node.value);
      case ExpressionNode::coordinate: return scope_.column(node.index);
      case ExpressionNode::field: return scope_.field(0, node.index);
      case ExpressionNode::unknown: return unknowns_[node.index];
      case ExpressionNode::derivative: return scope_.d(a, node.index);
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

  Scope& scope_;
  std::vector<Var> unknowns_;
  std::map<const ExpressionNode*, Var> recorded_;
};

std::vector<std::string> terms_of(const Problem& problem) {
  std::vector<std::string> terms{"residual"};
  const auto initial = std::ranges::count(problem.conditions, true, &Condition::is_initial);
  if (initial > 0) terms.emplace_back("initial");
  if (initial < std::ssize(problem.conditions)) terms.emplace_back("boundary");
  if (!problem.data.empty()) terms.emplace_back("data");
  return terms;
}

Parameter parameter_for(const Unknown& unknown) {
  if (unknown.positive) return {"log_" + unknown.name, {}, std::log(unknown.start)};
  // The loss weights have the name "delta" in the weights file.
  return {unknown.name == "delta" ? "unknown.delta" : unknown.name, {}, unknown.start};
}

}  // namespace

Pinn::Pinn(Problem problem) : problem_(std::move(problem)), terms_(terms_of(problem_)) {
  Parameters& parameters = model_.parameters;
  model_.networks.push_back(make_network(problem_.model, problem_.domain.sides,
                                         static_cast<int>(problem_.fields.size()), parameters));
  first_unknown_ = static_cast<int>(parameters.list().size());
  for (const Unknown& unknown : problem_.unknowns) parameters.add(parameter_for(unknown));
  first_weighting_parameter_ = parameters.size();
  weighting_ =
      make_weighting(problem_.training.weighting, static_cast<int>(terms_.size()), parameters);
}

int Pinn::term(const std::string& name) const {
  return static_cast<int>(std::ranges::find(terms_, name) - terms_.begin());
}

Loss Pinn::loss(std::vector<Loss::Pass> passes) const {
  return {static_cast<int>(terms_.size()), std::move(passes), weighting_};
}

std::vector<double> Pinn::unknowns(const std::vector<double>& parameters) const {
  std::vector<double> values;
  for (const Unknown& unknown : problem_.unknowns) {
    const double stored =
        parameters[model_.parameters.list()[first_unknown_ + values.size()].offset];
    values.push_back(unknown.positive ? std::exp(stored) : stored);
  }
  return values;
}

Equations Pinn::equations(std::vector<Expression> expressions) const {
  return [expressions = std::move(expressions), declared = problem_.unknowns,
          first = first_unknown_](Scope& scope) {
    std::vector<Var> unknowns;
    for (const Unknown& unknown : declared) {
      const Var stored = scope.weights()[first + unknowns.size()];
      unknowns.push_back(unknown.positive ? exp(stored) : stored);
    }
    Recorder recorder(scope, unknowns);
    std::vector<Var> results;
    for (const Expression& expression : expressions) results.push_back(recorder.record(expression));
    return results;
  };
}

std::vector<double> Pinn::evaluate(const std::vector<Expression>& expressions,
                                   std::span<const double> coordinates,
                                   const Tensor& parameters) const {
  const auto points =
      std::make_shared<Points>(parameters.device(), problem_.domain.dimensions(), coordinates);
  return FusedValues(model_, points, equations(expressions), static_cast<int>(expressions.size()),
                     parameters)
      .run()
      .values();
}

Tensor Pinn::upload(const std::vector<double>& parameters, const Device& device,
                    Precision precision) const {
  return {device, precision, {1, model_.parameters.size()}, parameters};
}

std::vector<Expression> expressions_of(const std::vector<Quantity>& quantities) {
  std::vector<Expression> expressions;
  for (const Quantity& quantity : quantities) expressions.push_back(quantity.expression);
  return expressions;
}

}  // namespace locres
