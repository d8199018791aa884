#include "physics/review.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

namespace locres {
namespace {

std::vector<std::string> face_names(const Place& place) {
  std::vector<std::string> names;
  for (const Patch& patch : place.patches()) {
    if (!patch.name.empty() && std::ranges::count(names, patch.name) == 0)
      names.push_back(patch.name);
  }
  return names;
}

// Each face is surveyed by itself, so that a small one is not missed.
std::vector<std::pair<std::string, std::vector<Site>>> survey_faces(const Place& place, int count) {
  std::vector<std::pair<std::string, std::vector<Site>>> faces;
  for (const std::string& name : face_names(place)) {
    const Place face = place.on_patches([&](const Patch& patch) { return patch.name == name; });
    if (std::vector<Site> sites = face.survey(count); !sites.empty())
      faces.emplace_back(name, sites);
  }
  return faces;
}

// Two linear conditions on the same thing respond in proportion to any change of the field. They
// agree only if they are in that same proportion before the change.
std::optional<std::size_t> first_conflict(const Probe& a, const Probe& b, const Problem& problem,
                                          const std::vector<Scale>& scales) {
  const std::vector<Scale> rest = at_rest(problem, scales);
  const std::vector<double> a0 = a(rest), b0 = b(rest), a1 = a(scales), b1 = b(scales);
  std::optional<std::size_t> conflict;
  for (std::size_t i = 0; i < a0.size(); i += 2) {
    const double da[] = {a1[i] - a0[i], a1[i + 1] - a0[i + 1]};
    const double db[] = {b1[i] - b0[i], b1[i + 1] - b0[i + 1]};
    const double size_a = std::hypot(da[0], da[1]), size_b = std::hypot(db[0], db[1]);
    const double cross = (da[0] * db[1] - da[1] * db[0]) / (size_a * size_b);
    const double sign = (da[0] * db[0] + da[1] * db[1]) / (size_a * size_b);
    if (std::abs(cross) > 1e-7) return {};
    if (!conflict && std::abs(a0[i] / size_a - sign * b0[i] / size_b) > 1e-4) {
      conflict = i / 2 % a.points();
    }
  }
  return conflict;
}

void compare(const Condition& first, const Condition& second, const Problem& problem,
             const std::vector<Scale>& scales) {
  const Point slack = problem.domain.slack(Place::kRounding);
  std::vector<Point> shared;
  for (const Site& site : first.place.survey()) {
    if (second.place.locate(site.point, slack)) shared.push_back(site.point);
  }
  if (shared.empty()) return;
  for (const Equation& a : first.holds) {
    for (const Equation& b : second.holds) {
      if (&a == &b || a.residual()->variables != b.residual()->variables) continue;
      const std::optional<std::size_t> at =
          first_conflict({problem, a.residual(), first.place, shared},
                         {problem, b.residual(), second.place, shared}, problem, scales);
      if (!at) continue;
      throw InputError(
          "{}: the conditions {} and {} ask for different values at {}. Take one place out of the "
          "other, as in \"boundary - lid\"",
          second.source, first.label, second.label, problem.domain.describe(shared[*at]));
    }
  }
}

class Reviewer {
 public:
  Reviewer(const Problem& problem, const std::vector<Scale>& scales)
      : problem_(problem),
        scales_(scales),
        domain_(problem.domain),
        slack_(domain_.slack(Place::kRounding)) {
    for (const Variable& variable : problem.variables) {
      if (variable.kind == Variable::field) periodic_ &= variable.periodic;
    }
    for (const Condition& condition : problem.conditions) held_.push_back(&condition.place);
    for (const Data& data : problem.data) {
      if (data.term != "data") held_.push_back(&data.place);
    }
  }

  void check_edges(std::vector<std::string>& notes) const {
    const Place boundary =
        problem_.boundary.on_patches([&](const Patch& patch) { return !is_periodic_end(patch); });
    std::vector<std::string> bare;
    for (const auto& [name, sites] : survey_faces(boundary, 64)) add_if_bare(name, sites, bare);
    for (int axis = 0; axis < domain_.dimensions(); ++axis) {
      if (!domain_.is_time(axis) || has(periodic_, axis)) continue;
      Extent start = everywhere();
      start[axis].upper = domain_.sides[axis].lower;
      add_if_bare(fmt::format("t = {:g}", start[axis].upper),
                  problem_.interior.within(start).survey(64), bare);
    }
    if (!bare.empty())
      notes.push_back(fmt::format("there is no condition on {}", fmt::join(bare, "; ")));
  }

  void check_equations(std::vector<std::string>& notes) const {
    for (const Site& site : problem_.interior.survey()) {
      const auto has_it = [&](const EquationSet& set) {
        return set.place.locate(site.point, slack_).has_value();
      };
      if (std::ranges::any_of(problem_.equations, has_it)) continue;
      return notes.push_back("no equation holds around " + domain_.describe(site.point));
    }
  }

  void check_time(std::vector<std::string>& notes) const {
    for (const int axis : domain_.space_axes()) {
      const std::string& name = domain_.names[axis];
      if (name != "T" && !boost::iequals(name, "time")) continue;
      notes.push_back(
          fmt::format("the coordinate {} is treated as space, so \"boundary\" has both its ends; "
                      "time is named t",
                      name));
    }
  }

 private:
  bool is_periodic_end(const Patch& patch) const {
    if (patch.across < 0 || !has(periodic_, patch.across)) return false;
    const double at = patch.extent[patch.across].lower;
    return at == domain_.sides[patch.across].lower || at == domain_.sides[patch.across].upper;
  }

  // How much an expression depends on the fields there.
  double response(const Expression& expression, const std::vector<Site>& sites) const {
    const Probe probe(problem_, expression, problem_.interior, points_of(sites));
    return distance(probe(scales_), probe(at_rest(problem_, scales_)));
  }

  bool has_hard_constraint(const std::vector<Site>& sites) const {
    return std::ranges::any_of(problem_.lets, [&](const Quantity& let) {
      const Expression& e = let.expression;
      return !e->is_known() && e->order == 0 && (e->tables | e->normal_axes) == 0 &&
             response(e, sites) < 1e-9 * response(e, problem_.interior.survey(64));
    });
  }

  void add_if_bare(const std::string& name, const std::vector<Site>& sites,
                   std::vector<std::string>& bare) const {
    const auto count = std::ranges::count_if(sites, [&](const Site& site) {
      return std::ranges::none_of(
          held_, [&](const Place* place) { return place->locate(site.point, slack_).has_value(); });
    });
    if (count == 0 || has_hard_constraint(sites)) return;
    bare.push_back(count < std::ssize(sites) ? "part of " + name : name);
  }

  const Problem& problem_;
  const std::vector<Scale>& scales_;
  const Box& domain_;
  Point slack_;
  Mask periodic_ = ~Mask{0};  // in every field
  std::vector<const Place*> held_;
};

bool zero_solves(const Problem& problem, const std::vector<Clue>& clues,
                 std::vector<Scale> scales) {
  for (std::size_t v = 0; v < scales.size(); ++v) {
    if (problem.variables[v].kind == Variable::field) scales[v] = {0, 0};
  }
  return std::ranges::all_of(clues, [&](const Clue& clue) {
    return std::ranges::all_of(clue.probe(scales), [](double residual) { return residual == 0; });
  });
}

}  // namespace

void require_no_conflict(const Problem& problem, const std::vector<Scale>& scales) {
  for (const Condition& first : problem.conditions) {
    for (const Condition& second : problem.conditions) compare(first, second, problem, scales);
  }
}

std::vector<std::string> review(const Problem& problem, const std::vector<Clue>& clues,
                                const std::vector<Scale>& scales) {
  std::vector<std::string> notes;
  const Reviewer reviewer(problem, scales);
  reviewer.check_time(notes);
  reviewer.check_edges(notes);
  reviewer.check_equations(notes);
  if (zero_solves(problem, clues, scales)) {
    notes.emplace_back(
        "zero solves this problem, and training will probably find that: add a condition, a source "
        "or data that is not zero");
  }
  return notes;
}

std::string faces_of(const Place& place) {
  std::vector<std::string> names;
  for (const auto& [name, sites] : survey_faces(place, 1)) names.push_back(name);
  return names.empty() ? "" : fmt::format(": {}", fmt::join(names, "; "));
}

}  // namespace locres
