#include "engine/textbook.hpp"

#include "engine/grad.hpp"

namespace locres {
namespace {

std::vector<Var> record(Tape& tape, const Weights& weights, const Model& model,
                        const Points& points, const Equations& equations) {
  std::vector<Var> columns;
  for (int i = 0; i < points.columns(); ++i) {
    const Tensor column = points.rows().columns(i, 1);
    columns.push_back(tape.leaf(column.shape(), column.values(), {.on_points = true}));
  }
  return TextbookScope(tape, weights, model, columns).record(equations);
}

}  // namespace

Var TextbookScope::field(int network, int output) {
  Var& outputs = outputs_[network];
  if (!outputs) {
    std::vector<Var> coordinates;
    for (const int axis : model_.networks.at(network).axes) coordinates.push_back(column(axis));
    outputs = model_.networks[network].forward(coordinates, weights());
  }
  return columns(outputs, output, 1);
}

// No point affects another, so the gradient of the sum holds each point's own derivative.
Var TextbookScope::d(Var expression, int axis) { return grad(per_point(expression), column(axis)); }

std::vector<Var> TextbookScope::record(const Equations& equations) {
  std::vector<Var> results = equations(*this);
  for (Var& result : results) result = per_point(result);
  return results;
}

TextbookLoss textbook_loss(const Model& model, const Loss& loss, const Tensor& parameters) {
  Tape tape(parameters.device(), parameters.precision());
  const Weights weights = model.parameters.leaves(tape, parameters);

  std::vector<Var> sums(loss.term_count, tape.constant(0));
  for (const Loss::Pass& pass : loss.passes) {
    if (pass.points->count() == 0) continue;
    const std::vector<Var> residuals = record(tape, weights, model, *pass.points, pass.residuals);
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      sums[pass.terms.at(i)] = sums[pass.terms.at(i)] + sum(square(residuals[i]));
    }
  }
  const Var terms = concat(sums) * tape.leaf({1, loss.term_count}, loss.inverse_counts());
  const Loss::Weighting weighting = loss.weighting(weights);
  const Var total = sum(weighting.weights * terms) + weighting.penalty;

  TextbookLoss result;
  result.value = {total.value().values().front(), terms.value().values(),
                  weighting.weights.value().values()};
  for (const Var gradient : grad(total, weights)) {
    const std::vector<double> values = gradient.value().values();
    result.gradient.insert(result.gradient.end(), values.begin(), values.end());
  }
  return result;
}

std::vector<double> textbook_values(const Model& model, const Points& points,
                                    const Equations& equations, const Tensor& parameters) {
  if (points.count() == 0) return {};
  Tape tape(parameters.device(), parameters.precision());
  const Weights weights = model.parameters.leaves(tape, parameters);
  return concat(record(tape, weights, model, points, equations)).value().values();
}

}  // namespace locres
