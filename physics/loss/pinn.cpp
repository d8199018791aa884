#include "physics/loss/pinn.hpp"

#include <algorithm>

#include "physics/loss/recorder.hpp"
#include "physics/loss/weighting.hpp"

namespace locres {
namespace {

std::vector<std::string> terms_of(const Problem& problem) {
  std::vector<std::string> terms{"residual"};
  for (const std::string term : {"initial", "boundary", "data"}) {
    const auto feeds = [&](const Condition& c) {
      return term == (c.is_initial ? "initial" : "boundary");
    };
    if (std::ranges::any_of(problem.conditions, feeds) ||
        std::ranges::count(problem.data, term, &Data::term) > 0) {
      terms.push_back(term);
    }
  }
  return terms;
}

// Fields share a network if they are periodic along the same axes. An unknown function has its own.
std::vector<std::vector<int>> share_networks(const std::vector<Variable>& variables) {
  std::vector<std::vector<int>> groups;
  for (int v = 0; v < std::ssize(variables); ++v) {
    if (variables[v].kind == Variable::unknown_number) continue;
    const auto group = std::ranges::find_if(groups, [&](const std::vector<int>& members) {
      return variables[v].kind == Variable::field &&
             variables[members.front()].periodic == variables[v].periodic;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(v);
  }
  return groups;
}

}  // namespace

Pinn::Pinn(Problem problem, std::vector<Scale> scales)
    : problem_(std::move(problem)),
      scales_(std::move(scales)),
      sources_(scales_.size()),
      terms_(terms_of(problem_)) {
  for (int axis = 0; const auto& [lower, upper] : problem_.domain.sides) {
    model_.units[axis++] = std::ldexp(0.5, std::ilogb(upper - lower));  // a power of two is exact
  }
  for (const std::vector<int>& group : share_networks(problem_.variables)) {
    add_network(group, group.front() == 0 ? "" : problem_.variables[group.front()].name + ".");
  }
  for (const Quantity& unknown : problem_.of_kind(Variable::unknown_number)) {
    add_number(unknown.expression->index);
  }
  first_weighting_parameter_ = model_.parameters.size();
  weighting_ = make_weighting(problem_.training.weighting, static_cast<int>(terms_.size()),
                              model_.parameters);
}

Pinn Pinn::with_width(int width) const {
  Problem other = problem_;
  other.model.width = width;
  return {std::move(other), scales_};
}

void Pinn::add_network(const std::vector<int>& variables, const std::string& prefix) {
  const Variable& first = problem_.variables[variables.front()];
  std::vector<Input> inputs;
  NetworkSettings settings = problem_.model;
  settings.reach.clear();
  for (const int axis : first.axes) {
    inputs.push_back({axis, problem_.domain.sides[axis], has(first.periodic, axis)});
    if (problem_.model.reach.empty()) continue;
    settings.reach.insert(settings.reach.end(), inputs.back().periodic ? 2 : 1,
                          problem_.model.reach[axis]);
  }
  for (int output = 0; const int v : variables) {
    const auto [offset, spread] = scales_[v];
    sources_[v] = {static_cast<int>(model_.networks.size()), output++, first.positive ? 0 : offset,
                   first.positive ? offset : spread, first.positive};
  }
  model_.parameters.set_prefix(prefix);
  model_.networks.push_back(
      make_network(problem_.architecture ? problem_.architecture : architecture_of(settings),
                   inputs, static_cast<int>(variables.size()), model_.parameters));
  model_.parameters.set_prefix("");
}

void Pinn::add_number(int variable) {
  const Variable& unknown = problem_.variables[variable];
  const auto [start, spread] = scales_[variable];
  // The loss weights have the name "delta" in the weights file.
  const std::string name = unknown.name == "delta" ? "unknown.delta" : unknown.name;
  const int index =
      model_.parameters.add(unknown.positive ? Parameter{"log_" + unknown.name, {}, std::log(start)}
                                             : Parameter{name, {}, start / spread});
  sources_[variable] = {-1, index, 0, unknown.positive ? 1 : spread, unknown.positive};
}

std::vector<std::string> Pinn::outputs_of(int network) const {
  std::vector<std::string> names;
  for (std::size_t v = 0; v < sources_.size(); ++v) {
    if (sources_[v].network == network) names.push_back(problem_.variables[v].name);
  }
  return names;
}

int Pinn::term_index(const std::string& term) const {
  return static_cast<int>(std::ranges::find(terms_, term) - terms_.begin());
}

Loss Pinn::loss(const std::vector<PointSet>& sets,
                const std::vector<std::shared_ptr<Points>>& points) const {
  Loss loss{static_cast<int>(terms_.size()), {}, weighting_};
  for (const PointSet& set : sets) loss.passes.push_back(pass(set, points.at(loss.passes.size())));
  return loss;
}

Loss Pinn::loss(const std::vector<PointSet>& sets, const Device& device) const {
  std::vector<std::shared_ptr<Points>> points;
  for (const PointSet& set : sets) points.push_back(set.upload(device));
  return loss(sets, points);
}

Loss::Pass Pinn::pass(const PointSet& set, std::shared_ptr<const Points> points) const {
  Loss::Pass pass{std::move(points), equations(set.residuals, set.layout), {}};
  for (const std::string& term : set.terms) pass.terms.push_back(term_index(term));
  return pass;
}

Equations Pinn::equations(std::vector<Expression> expressions, PointLayout layout) const {
  return record(
      std::move(expressions), std::move(layout), [sources = sources_](Scope& scope, int v) {
        const auto [network, index, offset, factor, positive] = sources[v];
        const Var raw = network < 0 ? scope.weights()[index] : scope.field(network, index);
        return offset + factor * (positive ? exp(raw) : raw);
      });
}

std::vector<double> Pinn::unknowns(const std::vector<double>& parameters) const {
  std::vector<double> values;
  for (const Source& source : sources_) {
    if (source.network >= 0) continue;
    const double raw = parameters[model_.parameters.list()[source.index].offset];
    values.push_back(source.factor * (source.positive ? std::exp(raw) : raw));
  }
  return values;
}

std::vector<double> Pinn::unknown_errors(const std::vector<double>& parameters,
                                         const std::vector<double>& errors) const {
  std::vector<double> results = unknowns(parameters);
  for (auto next = results.begin(); const Source& source : sources_) {
    if (source.network >= 0) continue;
    const double slope = source.positive ? *next : source.factor;
    *next++ = slope * errors[model_.parameters.list()[source.index].offset];
  }
  return results;
}

Tensor Pinn::upload(const std::vector<double>& parameters, const Device& device,
                    Precision precision) const {
  return {device, precision, {1, model_.parameters.size()}, parameters};
}

}  // namespace locres
