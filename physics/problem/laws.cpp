// The keys `equations` and `conditions`.
#include <algorithm>
#include <set>

#include "physics/language/parser.hpp"
#include "physics/problem/readers.hpp"

namespace locres {
namespace {

Equation read_equation(const Setting& setting, const Names& names) {
  const std::string text = setting.text();
  return setting.blame([&] {
    Equation equation = parse_equation(text, names);
    if (equation.residual()->is_known()) {
      throw InputError("there is no field or unknown in this, so training cannot affect it");
    }
    return equation;
  });
}

EquationSet& set_for(const Setting& entry, Places& places, Problem& problem) {
  const bool is_regional = entry.is_object() && entry["in"].exists();
  const std::string in = is_regional ? entry["in"].text() : "";
  const auto found = std::ranges::find(problem.equations, in, &EquationSet::in);
  if (found != problem.equations.end()) return *found;
  if (problem.equations.size() == kMaskBits)
    entry.fail("there are too many regions with equations");
  const auto [place, edge] =
      is_regional ? places.in(entry["in"]) : std::pair(problem.interior, Place());
  problem.equations.push_back({entry.place(), in, place, edge, {}, {}});
  return problem.equations.back();
}

// A field whose equations all name regions has no meaning outside them.
void find_homes(Problem& problem) {
  for (Variable& variable : problem.variables) {
    bool is_everywhere = variable.kind != Variable::field;
    for (int i = 0; i < std::ssize(problem.equations); ++i) {
      for (const Expression& residual : problem.equations[i].residuals) {
        if (!has(residual->variables, variable.expression->index)) continue;
        variable.homes |= bit(i);
        is_everywhere |= problem.equations[i].in.empty();
      }
    }
    if (is_everywhere) variable.homes = 0;
  }
}

void read_periodic(const Setting& setting, Problem& problem) {
  setting.allow({"periodic", "fields", "name"});
  const std::vector<int> axes = setting["periodic"].axes();
  if (std::ranges::any_of(axes, [&](int axis) { return problem.domain.is_parameter(axis); })) {
    setting["periodic"].fail("a parameter cannot be periodic");
  }
  std::vector<std::string> choices;
  for (Variable& variable : problem.variables) {
    if (variable.kind != Variable::unknown_number) choices.push_back(variable.name);
    if (variable.kind == Variable::field && !setting["fields"].exists()) {
      variable.periodic |= mask_of(axes);
    }
  }
  if (!setting["fields"].exists()) return;
  for (const Setting& field : setting["fields"].one_or_more()) {
    std::string name;
    field.read(name, choices);
    std::ranges::find(problem.variables, name, &Variable::name)->periodic |= mask_of(axes);
  }
}

// What the fields of an equation imply for its place.
struct Habitat {
  Mask periodic = ~Mask{0};  // in all of them
  std::set<Mask> homes{};    // of those that do not exist everywhere

  bool operator==(const Habitat&) const = default;
};

Habitat habitat_of(const Expression& residual, const Problem& problem) {
  Habitat habitat;
  for (const Variable& variable : problem.variables) {
    if (!has(residual->variables, variable.expression->index)) continue;
    if (variable.kind == Variable::field) habitat.periodic &= variable.periodic;
    if (variable.homes != 0) habitat.homes.insert(variable.homes);
  }
  if ((residual->variables & problem.mask(Variable::field)) == 0) habitat.periodic = 0;
  return habitat;
}

// A condition holds only where all its fields exist. So one that joins two materials holds on the
// edge between them, and nowhere else.
Place place_for(const Setting& setting, const Habitat& habitat, Places& places,
                const Problem& problem) {
  auto [place, names_an_edge, fixes_a_coordinate] =
      places.at(setting, {habitat.periodic, habitat.homes.size() > 1});
  const std::string at = setting["at"].text();
  if (!names_an_edge && !fixes_a_coordinate) {
    setting["at"].fail(R"(name a face or an edge too, as in "x = 0, y < 1" or "boundary, y < 1")");
  }
  if (place.survey(1).empty()) {
    setting["at"].fail(fmt::format(
        "\"{}\" selects no point{}", at,
        habitat.periodic != 0 && names_an_edge ? "; periodic faces are not a boundary" : ""));
  }
  for (const Mask homes : habitat.homes) {
    std::vector<Place> regions;
    for (int i = 0; i < std::ssize(problem.equations); ++i) {
      if (has(homes, i)) regions.push_back(problem.equations[i].place);
    }
    place = place.where([regions](const Site& site, const Point& slack) {
      return std::ranges::any_of(regions, [&](const Place& region) {
        return region.locate(site.point, slack).has_value();
      });
    });
  }

  const std::vector<Site> sites = place.survey();
  if (sites.empty()) {
    setting["at"].fail(fmt::format(
        "\"{}\" selects no point where each field of the condition has an equation", at));
  }
  const auto on_boundary = std::ranges::count(sites, true, &Site::on_boundary);
  if (!names_an_edge && on_boundary > 0 && on_boundary < std::ssize(sites)) {
    setting["at"].fail(
        fmt::format(R"("{0}" runs partly along the boundary and partly through the inside. Write )"
                    R"("boundary, {0}" for the edge alone, or choose a part with inequalities)",
                    at));
  }
  return place;
}

void require_normals(const Setting& hold, const Place& place, const Box& domain) {
  for (const Site& site : place.survey()) {
    if (site.normal) continue;
    hold.fail(fmt::format(
        "there is no normal at {}, which is {}", domain.describe(site.point),
        site.on_boundary ? "a corner" : "on no edge; for an interface, name a region in \"at\""));
  }
}

void read_condition(const Setting& setting, Places& places, Problem& problem) {
  setting.allow({"at", "hold", "in", "name", "points", "sampler", "weight", "noise", "periodic"});
  Condition common;
  common.source = setting.place();
  common.label = "at " + setting["at"].text();
  if (setting["in"].exists()) common.label += " in " + setting["in"].text();
  if (setting["name"].exists()) common.label += " (" + setting["name"].text() + ")";
  setting["points"].read(common.points, 1, kMaxPoints);
  if (setting["sampler"].exists()) common.sampler = read_sampler(setting["sampler"]);
  setting["weight"].read(common.weight, 0, kMaxWeight);
  setting["noise"].read(common.noise, 0, kMaxWeight);

  std::vector<Habitat> habitats;
  const std::size_t first = problem.conditions.size();
  for (const Setting& hold : setting["hold"].one_or_more()) {
    const Equation equation = read_equation(hold, problem.names);
    if (common.noise > 0 && !equation.right->is_known()) {
      hold.fail("to take noise, the right side must be free of fields and unknowns");
    }
    const Habitat habitat = habitat_of(equation.residual(), problem);
    const std::size_t index = std::ranges::find(habitats, habitat) - habitats.begin();
    if (index == habitats.size()) {
      habitats.push_back(habitat);
      problem.conditions.emplace_back(common).place = place_for(setting, habitat, places, problem);
    }
    Condition& condition = problem.conditions[first + index];
    if (equation.residual()->normal_axes != 0)
      require_normals(hold, condition.place, problem.domain);
    condition.holds.push_back(equation);
    for (int axis = 0; axis < problem.domain.dimensions(); ++axis) {
      condition.is_initial |= problem.domain.is_time(axis) && condition.place.pin(axis);
    }
  }
}

}  // namespace

void read_equations(const Setting& equations, Places& places, Problem& problem) {
  for (const Setting& entry : equations.one_or_more()) {
    double weight = 1;
    if (entry.is_object()) {
      entry.allow({"in", "hold", "weight"});
      entry["weight"].read(weight, 0, kMaxWeight);
    }
    EquationSet& set = set_for(entry, places, problem);
    for (const Setting& hold :
         entry.is_object() ? entry["hold"].one_or_more() : std::vector{entry}) {
      const Expression residual = read_equation(hold, problem.names).residual();
      if (residual->normal_axes != 0) hold.fail("there is no normal inside the shape");
      set.residuals.push_back(residual);
      set.weights.push_back(weight);
    }
  }
  find_homes(problem);
}

void read_conditions(const Setting& conditions, Places& places, Problem& problem) {
  for (const Setting& entry : conditions.items()) {
    if (entry["periodic"].exists()) read_periodic(entry, problem);
  }
  for (const Setting& entry : conditions.items()) {
    if (!entry["periodic"].exists()) read_condition(entry, places, problem);
  }
}

}  // namespace locres
