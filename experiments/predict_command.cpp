#include "experiments/commands.hpp"
#include "experiments/csv_text.hpp"
#include "model/weights_file.hpp"
#include "physics/parser.hpp"

namespace locres {
namespace {

std::vector<Quantity> read_what(const std::string& what, const Problem& problem) {
  if (what.empty()) return problem.fields;
  std::vector<Quantity> quantities;
  try {
    for (const std::string& text : split_list(what)) {
      quantities.push_back({text, parse_expression(text, problem.names)});
    }
  } catch (const InputError& error) {
    throw InputError("--what: {}", error.what());
  }
  return quantities;
}

}  // namespace

int predict_command(const PredictFlags& flags) {
  ProblemFile file(flags.run / RunFolder::kProblem);
  TrainFlags overrides;
  overrides.precision = flags.precision;
  const Pinn pinn(configure(file, overrides));
  const Box& domain = pinn.problem().domain;
  const std::vector<Quantity> quantities = read_what(flags.what, pinn.problem());
  const std::vector<double> weights =
      load_weights(flags.run / RunFolder::kWeights, pinn.model().parameters, domain.sides);
  const std::vector<double> points = read_coordinates(flags.points, domain);

  const std::size_t dimensions = domain.dimensions(), count = points.size() / dimensions;
  std::size_t outside = 0;
  for (std::size_t i = 0; i < count; ++i)
    outside += domain.contains(std::span(points).subspan(i * dimensions)) ? 0 : 1;
  if (outside > 0) {
    fmt::print(stderr, "note: {} of {} points lie outside the domain that was trained on\n",
               outside, count);
  }

  const Tensor parameters =
      pinn.upload(weights, choose_device(flags), pinn.problem().training.stages.back().precision);
  const std::vector<double> values = pinn.evaluate(expressions_of(quantities), points, parameters);
  std::vector<std::string> names = domain.names;
  for (const Quantity& quantity : quantities) names.push_back(quantity.name);
  fmt::print("{}{}", csv_header(names), csv_rows(count, {points, values}));
  return 0;
}

}  // namespace locres
