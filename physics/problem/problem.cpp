#include "physics/problem/problem.hpp"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <numeric>
#include <ranges>

#include "kernels/function_names.hpp"
#include "physics/problem/readers.hpp"

namespace locres {
namespace {

constexpr int kMaxCoordinates = 6;

void declare_axes(const Setting& root, Problem& problem) {
  Box& box = problem.domain;
  box.names = root["domain"].keys();
  if (box.names.empty() || box.dimensions() > kMaxCoordinates) {
    root["domain"].fail(
        fmt::format("give from 1 to {} coordinates, as in \"x\": [0, 1]", kMaxCoordinates));
  }
  for (const std::string& name : root["parameters"].keys()) box.names.push_back(name);
  box.parameters = static_cast<int>(root["parameters"].keys().size());
  if (box.dimensions() > kMaxAxes) {
    root["parameters"].fail(fmt::format("with the coordinates, there may be {} at most", kMaxAxes));
  }
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    root[box.is_parameter(axis) ? "parameters" : "domain"].blame(
        [&] { problem.names.add_coordinate(box.names[axis], box.is_space(axis)); });
  }
}

void declare(const std::string& name, Variable::Kind kind, std::vector<int> axes,
             const Setting& setting, Problem& problem) {
  setting.blame([&] { problem.names.add_variable(name, mask_of(axes)); });
  Variable& variable = problem.variables.emplace_back();
  variable.name = name;
  variable.expression = problem.names.find(name);
  variable.kind = kind;
  variable.axes = std::move(axes);
}

Expression read_let(const Setting& lets, const std::string& name) {
  try {
    return lets[name].expression();
  } catch (const InputError& error) {
    for (const std::string& other : lets.keys()) {
      if (!std::strstr(error.what(), fmt::format("unknown name '{}'", other).c_str())) continue;
      lets[name].fail(fmt::format("'{}' must be defined before it is used", other));
    }
    throw;
  }
}

void declare_names(const Setting& root, const WeightsFile* stored, Problem& problem) {
  declare_axes(root, problem);
  std::vector<int> all_axes(problem.domain.dimensions());
  std::iota(all_axes.begin(), all_axes.end(), 0);
  for (const Setting& field : root["fields"].one_or_more()) {
    declare(field.text(), Variable::field, all_axes, field, problem);
  }
  for (const std::string& name : root["unknowns"].keys()) {
    const Setting of = root["unknowns"][name]["of"];
    declare(name, of.exists() ? Variable::unknown_function : Variable::unknown_number,
            of.exists() ? of.axes() : std::vector<int>{}, root["unknowns"], problem);
  }
  for (const std::string& name : root["let"].keys()) {
    if (root["let"][name].is_object()) {
      read_table(root["let"][name], name, stored, problem);
      continue;
    }
    const Expression expression = read_let(root["let"], name);
    root["let"].blame([&] { problem.names.add_let(name, expression); });
    problem.lets.push_back({name, expression});
  }
}

void read_unknown(const Setting& setting, Variable& unknown) {
  setting.allow({"start", "positive", "truth", "of"});
  setting["positive"].read(unknown.positive);
  const Setting start = setting["start"], truth = setting["truth"];
  if (start.exists()) unknown.offset = unknown.positive ? start.positive() : start.number();
  if (!truth.exists()) return;
  unknown.truth = unknown.axes.empty() ? number(truth.number()) : truth.expression();
  if (!unknown.truth->is_known() || unknown.truth->normal_axes != 0) {
    truth.fail("a true value cannot use fields, unknowns or normals");
  }
}

void read_scaling(const Setting& setting, Problem& problem) {
  setting.allow({"variables", "equations", "of"});
  setting["variables"].read(problem.scales_variables);
  setting["equations"].read(problem.scales_equations);
  std::vector<std::string> names;
  for (const Variable& variable : problem.variables) {
    if (!variable.positive) names.push_back(variable.name);
  }
  setting["of"].allow(names);
  for (Variable& variable : problem.variables) {
    const Setting own = setting["of"][variable.name];
    own.allow(variable.kind == Variable::field ? std::vector<std::string>{"offset", "spread"}
                                               : std::vector<std::string>{"spread"});
    if (own["offset"].exists()) variable.offset = own["offset"].number();
    if (own["spread"].exists()) variable.spread = own["spread"].positive();
  }
}

NetworkSettings read_model(const Setting& setting, NetworkSettings model, double spacings) {
  setting.allow({"kind", "width", "blocks", "layers", "centres", "sigma", "input_activation",
                 "skip", "reach"});
  setting["kind"].read(model.kind, network_kinds());
  setting["width"].read(model.width, 1, kMaxWidth);
  setting["blocks"].read(model.blocks, 0, 32);
  setting["layers"].read(model.layers, 1, 64);
  setting["centres"].read(model.centres, 2, 1024);
  model.sigma = spacings * 2.0 / (model.centres - 1);
  setting["sigma"].read(model.sigma, 1e-6, 1e6);
  setting["input_activation"].read(model.input_activation, activation_names());
  setting["skip"].read(model.skip, 0, 16);
  return model;
}

// For Gauss-Newton, depth gives more for each parameter than width. Narrow Gaussians resolve waves,
// but their high derivatives are so large that mere ripples could satisfy an equation.
NetworkSettings narrow_network(const Problem& problem) {
  int order = 0;
  for (const EquationSet& set : problem.equations) {
    for (const Expression& residual : set.residuals) order = std::max(order, residual->order);
  }
  return order > 2 ? NetworkSettings{.width = 8, .blocks = 6, .centres = 8}
                   : NetworkSettings{.width = 8, .blocks = 5, .centres = 16};
}

TrainingContext context_of(const Problem& problem, bool is_width_stated) {
  Parameters one_network;
  architecture_of(problem.model)(one_network, problem.domain.dimensions(), 1);
  return {.dimensions = problem.domain.dimensions(),
          .equations = static_cast<int>(problem.equations.front().residuals.size()),
          .is_collocated = std::ranges::any_of(problem.data, &Data::collocate),
          .has_time = std::ranges::any_of(std::views::iota(0, problem.domain.dimensions()),
                                          std::bind_front(&Box::is_time, problem.domain)),
          .is_initial_value_ode = problem.domain.dimensions() == 1 && problem.data.empty() &&
                                  problem.variables.back().kind == Variable::field &&
                                  !problem.conditions.empty() &&
                                  std::ranges::all_of(problem.conditions, &Condition::is_initial),
          .width = problem.model.width,
          .may_widen = !is_width_stated,
          .parameters = one_network.size()};
}

// What is in no residual would keep its starting value, and be reported as if it were a result.
void require_all_used(const Setting& root, const Problem& problem) {
  Mask used = 0;
  for (const EquationSet& set : problem.equations) {
    for (const Expression& residual : set.residuals) used |= residual->variables;
  }
  for (const Condition& condition : problem.conditions) {
    for (const Equation& hold : condition.holds) used |= hold.residual()->variables;
  }
  for (const Data& data : problem.data) {
    for (std::size_t i = 0; i < data.quantities.size(); ++i) {
      if (data.quantity_columns[i].required) used |= data.quantities[i].expression->variables;
    }
  }
  for (const Variable& variable : problem.variables) {
    if (has(used, variable.expression->index)) continue;
    root[variable.kind == Variable::field ? "fields" : "unknowns"].fail(
        fmt::format("'{}' is in no equation or condition", variable.name));
  }
}

}  // namespace

Problem read_problem(Json& document, const Path& file, const WeightsFile* stored) {
  Problem problem;
  problem.file = file;
  if (document.is_object()) document.erase("$schema");  // which is for editors
  const Setting root(document, file, problem.names);
  root.allow({"domain", "parameters", "fields", "unknowns", "let", "regions", "shape", "equations",
              "conditions", "data", "reference", "scaling", "model", "training"});
  declare_names(root, stored, problem);
  Box& box = problem.domain;
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    box.sides.push_back(
        root[box.is_parameter(axis) ? "parameters" : "domain"][box.names[axis]].interval());
  }
  for (Variable& variable : problem.variables) {
    if (variable.kind != Variable::field) read_unknown(root["unknowns"][variable.name], variable);
  }

  Places places(root, box, problem.names);
  problem.interior = places.interior();
  problem.boundary = places.boundary();
  read_equations(root["equations"], places, problem);
  read_conditions(root["conditions"], places, problem);
  for (const Setting& data : root["data"].items()) read_data(data, places, problem);
  if (root["reference"].exists()) read_reference(root["reference"], places, problem);
  std::ranges::copy(places.notes(), std::back_inserter(problem.notes));

  read_scaling(root["scaling"], problem);
  const bool is_width_stated = root["model"]["width"].exists();
  if (const Setting from = root["training"]["from"]; from.exists() && stored == nullptr) {
    const Path weights = from.path();
    for (const int width :
         from.blame([&] { return WeightsFile(weights).dimensions("input.bias"); }))
      root["model"]["width"].replace_with(width);
  }
  problem.model = allows_gauss_newton(root["training"])
                      ? read_model(root["model"], narrow_network(problem), 1.5)
                      : read_model(root["model"], {}, 4);
  if (const Setting reach = root["model"]["reach"]; reach.exists()) {
    reach.allow(box.names);
    for (const std::string& name : box.names)
      reach[name].read(problem.model.reach.emplace_back(1), 1e-6, 1e6);
  }
  problem.training = read_training(
      root["training"], root["model"].blame([&] { return context_of(problem, is_width_stated); }));
  require_all_used(root, problem);
  require_within_limits(root, problem);
  return problem;
}

std::vector<Quantity> Problem::of_kind(Variable::Kind kind) const {
  std::vector<Quantity> found;
  for (const Variable& variable : variables) {
    if (variable.kind == kind) found.push_back({variable.name, variable.expression});
  }
  return found;
}

Mask Problem::mask(Variable::Kind kind) const {
  Mask found = 0;
  for (const Quantity& variable : of_kind(kind)) found |= variable.expression->variables;
  return found;
}

bool Problem::is_defined(const Expression& expression, const Point& point,
                         const Point& slack) const {
  Mask homes = 0;
  for (const Variable& variable : variables) {
    if (has(expression->variables, variable.expression->index)) homes |= variable.homes;
  }
  for (int i = 0; homes != 0 && i < std::ssize(equations); ++i) {
    if (has(homes, i) && equations[i].place.locate(point, slack)) return true;
  }
  return homes == 0;
}

std::vector<Expression> expressions_of(const std::vector<Quantity>& quantities) {
  std::vector<Expression> expressions;
  for (const Quantity& quantity : quantities) expressions.push_back(quantity.expression);
  return expressions;
}

}  // namespace locres
