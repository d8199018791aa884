#include "physics/solution.hpp"

#include <nlohmann/json.hpp>

#include "engine/device.hpp"
#include "engine/support/spelling.hpp"
#include "physics/checkpoint.hpp"
#include "physics/language/parser.hpp"
#include "physics/verdict.hpp"

namespace locres {
namespace {

std::vector<double> bounds_of(const Box& domain) {
  std::vector<double> bounds;
  for (const auto& [lower, upper] : domain.sides) bounds.insert(bounds.end(), {lower, upper});
  return bounds;
}

Pinn pinn_from(Problem problem, const WeightsFile& weights) {
  if (weights.get("scaling.domain", {problem.domain.dimensions(), 2}) !=
      bounds_of(problem.domain)) {
    weights.fail("it was trained on another domain than the problem's");
  }
  const std::vector<Scale> scales =
      scales_in(weights.get("scaling.variables", {static_cast<int>(problem.variables.size()), 2}));
  const auto widths = weights.dimensions("input.bias");
  if (widths.size() == 1 && widths[0] > problem.model.width &&
      widths[0] <= problem.training.growth.width) {
    problem.model.width = widths[0];  // it grew
  }
  return {std::move(problem), scales};
}

std::vector<double> parameters_from(const Pinn& pinn, const WeightsFile& weights) {
  std::vector<double> values;
  for (const Parameter& parameter : pinn.model().parameters.list()) {
    std::ranges::copy(weights.get(parameter.name, parameter.dimensions),
                      std::back_inserter(values));
  }
  return values;
}

Precision final_precision(const Pinn& pinn) {
  return pinn.problem().training.stages.back().precision;
}

}  // namespace

Problem parse_problem(const std::string& text, const Path& file) {
  Json document = parse_json(text, file.string());
  return read_problem(document, file);
}

Problem load_problem(const Path& file) { return parse_problem(read_file(file), file); }

Solution::Solution(Pinn pinn, const std::vector<double>& parameters, const Device& device)
    : pinn_(std::move(pinn)),
      values_(parameters),
      parameters_(pinn_.upload(values_, device, final_precision(pinn_))) {}

Solution::Solution(Problem problem, const WeightsFile& weights, const Device& device)
    : pinn_(pinn_from(std::move(problem), weights)),
      values_(parameters_from(pinn_, weights)),
      parameters_(pinn_.upload(values_, device, final_precision(pinn_))) {
  if (weights.size() != this->weights().size()) {
    weights.fail("it has arrays that the problem's model does not");
  }
}

std::vector<double> Solution::predict(const std::vector<std::string>& expressions,
                                      const std::vector<Point>& points) const {
  std::vector<Expression> parsed;
  for (const std::string& text : expressions)
    parsed.push_back(parse_expression(text, problem().names));
  return Predictor(pinn_, parsed, problem().boundary, parameters_)(
      points.size(), [&](std::size_t i) { return points[i]; });
}

double Solution::unknown(const std::string& name) const {
  std::vector<std::string> names;
  for (const Quantity& unknown : problem().of_kind(Variable::unknown_number)) {
    if (unknown.name == name) return pinn_.unknowns(values_)[names.size()];
    names.push_back(unknown.name);
  }
  throw InputError("'{}' is not an unknown number; {}", name, suggest(name, names));
}

WeightsFile weights_of(const Pinn& pinn, const Vector& parameters) {
  WeightsFile file;
  for (const Parameter& parameter : pinn.model().parameters.list()) {
    const auto first = parameters.begin() + parameter.offset;
    file.put(parameter.name, parameter.dimensions, {first, first + parameter.size()});
  }
  const Box& domain = pinn.problem().domain;
  file.put("scaling.domain", {domain.dimensions(), 2}, bounds_of(domain));
  file.put("scaling.variables", {static_cast<int>(pinn.scales().size()), 2},
           flattened(pinn.scales()));
  for (const auto& table : pinn.problem().tables) table->store(file, domain);
  return file;
}

Solution solve(Problem problem, const SolveOptions& options) {
  const Device device = open_device(options.device, options.threads).device;
  const Dataset dataset = make_dataset(problem);
  std::ranges::for_each(dataset.notes, options.on_note);
  auto [pinn, state] = first_start(std::move(problem), dataset);
  Observer observer = options.observer;
  observer.on_note = options.on_note;
  const TrainingResult result = train(pinn, dataset, device, state, observer);
  if (result.stop_reason == StopReason::diverged)
    throw std::runtime_error("the loss is not finite: " + result.fault);
  Solution solution(pinn.with_width(state.width), state.parameters, device);
  if (const Verdict verdict = judge(solution, dataset); !verdict.has_converged)
    options.on_note(verdict.words);
  return solution;
}

}  // namespace locres
