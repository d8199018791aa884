#include "physics/problem/places.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/support/spelling.hpp"
#include "physics/language/parser.hpp"
#include "physics/language/set_parser.hpp"
#include "physics/problem/readers.hpp"

namespace locres {
namespace {

constexpr std::size_t kMaxVertices = 20'000;
constexpr std::size_t kMaxNameDepth = 4, kMostInequalities = 100;

// Of making places. Each costs 200, and one for each side of the shape.
constexpr std::size_t kMostWork = 1'000'000;

Point read_point(const Setting& setting, const std::vector<int>& axes) {
  const std::vector<Setting> items = setting.one_or_more();
  if (items.size() != axes.size()) {
    setting.fail(fmt::format(
        R"(expected {} numbers, one for each coordinate of the region; "of" can name fewer)",
        axes.size()));
  }
  Point point{};
  for (std::size_t i = 0; i < axes.size(); ++i) point[axes[i]] = items[i].number();
  return point;
}

// Vertices from a file are written into the problem, which then stands alone.
std::vector<Point> read_polygon(const Setting& setting, const std::vector<int>& axes,
                                const Box& domain) {
  if (axes.size() != 2) setting.fail(R"(a polygon spans two coordinates: name them in "of")");
  std::vector<Point> vertices;
  if (setting.is_list()) {
    for (const Setting& vertex : setting.items()) vertices.push_back(read_point(vertex, axes));
  } else {
    vertices = read_vertices(setting, axes, domain);
  }
  if (vertices.size() > kMaxVertices) {
    setting.fail(fmt::format("a polygon may have {} vertices at most", kMaxVertices));
  }
  if (setting.is_list()) return vertices;
  Json list = Json::array();
  for (const Point& vertex : vertices) list.push_back({vertex[axes[0]], vertex[axes[1]]});
  setting.replace_with(list);
  return vertices;
}

}  // namespace

Places::Places(const Setting& root, const Box& domain, const Names& names)
    : domain_(domain), names_(names) {
  Extent space = everywhere();
  for (const int axis : domain.space_axes()) space[axis] = domain.sides[axis];
  shape_ = box_ = make_box("", space, domain);
  for (std::size_t sides = 0; const std::string& name : root["regions"].keys()) {
    add_name(name, root["regions"]);
    regions_[name] = read_region(name, root["regions"][name]);
    sides += regions_[name].surfaces.size();
    if (sides > kMostSides)
      root["regions"].fail(fmt::format("there are over {} sides in all", kMostSides));
  }
  for (const Setting& condition : root["conditions"].items()) {
    if (!condition["name"].exists() || condition["periodic"].exists()) continue;
    const std::string name = condition["name"].text();
    if (name == condition["at"].text()) continue;  // it means that already
    add_name(name, condition["name"]);
    conditions_.emplace(name, condition);
  }
  if (!root["shape"].exists()) return;
  const std::string text = root["shape"].text();
  shape_ = box_ & root["shape"].blame([&] { return solid(text); });
  in_shape_ = used_;
  if (interior().survey(1).empty()) {
    root["shape"].fail("this shape is empty: no point of the domain lies in it");
  }
}

void Places::add_name(const std::string& name, const Setting& setting) const {
  setting.blame([&] { Names::require_name(name); });
  if (name == "domain" || name == "boundary" || regions_.contains(name) ||
      conditions_.contains(name) || std::ranges::count(domain_.names, name) > 0) {
    setting.fail(fmt::format("the name '{}' is already taken", name));
  }
}

Solid Places::read_region(const std::string& name, const Setting& setting) const {
  setting.allow({"box", "ball", "polygon", "of"});
  const Setting box = setting["box"], ball = setting["ball"], polygon = setting["polygon"];
  if (setting.keys().size() != (setting["of"].exists() ? 2 : 1)) {
    setting.fail(R"(expected one of "box", "ball" and "polygon")");
  }
  const Setting of = ball["of"].exists() ? ball["of"] : setting["of"];
  const std::vector<int> axes = of.exists() ? of.axes() : domain_.space_axes();
  if (axes.empty() || (mask_of(axes) & ~mask_of(domain_.space_axes())) != 0) {
    setting.fail(
        R"(a region spans coordinates in space; for a time, write "t < 1" in "in" or "at")");
  }

  if (ball.exists()) {
    ball.allow({"centre", "radius", "of"});
    return make_ball(name, axes, read_point(ball["centre"], axes), ball["radius"].positive());
  }
  if (polygon.exists()) {
    const std::vector<Point> vertices = read_polygon(polygon, axes, domain_);
    return setting["polygon"].blame([&] { return make_polygon(name, axes, vertices); });
  }
  std::vector<std::string> sides;
  for (const int axis : axes) sides.push_back(domain_.names[axis]);
  box.allow(sides);
  if (box.keys().empty()) box.fail(R"(expected some sides, as in "x": [0, 1])");
  Extent extent = everywhere();
  for (const std::string& side : box.keys()) extent[names_.axis(side)] = box[side].interval();
  return make_box(name + " at ", extent, domain_);
}

Solid Places::solid(const std::string& text) {
  const auto lookup = [&](const std::string& name) {
    if (name == "domain") return box_;
    used_.insert(name);
    if (regions_.contains(name)) return regions_[name];
    std::vector<std::string> choices{"domain"};
    for (const auto& [known, region] : regions_) choices.push_back(known);
    throw InputError("unknown region '{}'; {}", name, suggest(name, choices));
  };
  return SetParser<Solid>(text, lookup).parse();
}

Place Places::edge(const std::string& name, Edges edges) {
  work_ += 200 + shape_.surfaces.size();
  if (work_ > kMostWork)
    throw InputError("places are named too often, counting those that the names stand for");
  if (conditions_.contains(name)) {
    if (being_read_.size() > kMaxNameDepth || !being_read_.insert(name).second) {
      throw InputError("the place of '{}' depends on itself, or on too many names", name);
    }
    Place place = at(conditions_.at(name), edges).place;
    being_read_.erase(name);
    return place;
  }
  const bool is_region = regions_.contains(name);
  if (!is_region && name != "boundary" && name != "domain") {
    std::vector<std::string> choices{"boundary", "domain"};
    for (const auto& [known, region] : regions_) choices.push_back(known);
    for (const auto& [known, condition] : conditions_) choices.push_back(known);
    throw InputError("unknown place '{}'; {}", name, suggest(name, choices));
  }
  if (domain_.space_axes().empty()) throw InputError("a problem in time alone has no boundary");

  const Place whole = Place::edge(domain_, shape_, name == "boundary" ? shape_ : solid(name));
  const bool exposed_only = in_shape_.contains(name) && !edges.with_buried;
  return whole.where([=, box = domain_](const Site& site, const Point& slack) {
    if (!site.on_boundary) return !exposed_only;
    for (int axis = 0; axis < box.dimensions(); ++axis) {
      const double x = site.point[axis];
      const double to_end = std::min(x - box.sides[axis].lower, box.sides[axis].upper - x);
      if (has(edges.periodic, axis) && to_end <= slack[axis] && site.normal) return false;
    }
    return true;
  });
}

void Places::read_equality(const std::string& text, Clauses& clauses) const {
  const auto [left, right] = parse_equation(text, names_);
  if (left->kind != ExpressionNode::coordinate || right->kind != ExpressionNode::number) {
    throw InputError(
        R"("{}": expected a coordinate and its value, as in "x = 0"; a curved edge needs a region)",
        text);
  }
  const int axis = left->index;
  if (has(clauses.fixed, axis)) {
    throw InputError("{} is given twice; use one condition for each place", domain_.names[axis]);
  }
  const double value =
      std::clamp(right->value, domain_.sides[axis].lower, domain_.sides[axis].upper);
  if (std::abs(value - right->value) > domain_.slack(Place::kRounding)[axis]) {
    throw InputError("{} is outside the domain", text);
  }
  Extent plane = everywhere();
  plane[axis] = {value, value};
  clauses.window = overlap(clauses.window, plane);
  clauses.fixed |= bit(axis);
}

// A chain such as 1 < y <= 2. A constant bound on a coordinate narrows the window, so that even a
// small part is sampled without waste. With `keep_ends`, such a bound includes its end.
void Places::read_inequalities(const std::string& text, bool keep_ends, Clauses& clauses) const {
  std::size_t sign = text.find_first_of("<>");
  Expression left = parse_expression(text.substr(0, sign), names_);
  while (sign != std::string::npos) {
    const bool rises = text[sign] == '<', is_strict = text[sign + 1] != '=';
    const std::size_t start = sign + (is_strict ? 1 : 2);
    sign = text.find_first_of("<>", start);
    const Expression right = parse_expression(text.substr(start, sign - start), names_);
    const Expression low = rises ? left : right, high = rises ? right : left;
    left = right;

    Extent bound = everywhere();
    const bool is_bound = std::set{low->kind, high->kind} ==
                          std::set{ExpressionNode::number, ExpressionNode::coordinate};
    if (is_bound && low->kind == ExpressionNode::number) bound[high->index].lower = low->value;
    if (is_bound && high->kind == ExpressionNode::number) bound[low->index].upper = high->value;
    clauses.window = overlap(clauses.window, bound);
    if (is_bound && (keep_ends || !is_strict)) continue;
    if (clauses.tests.size() == kMostInequalities)
      throw InputError("there are over {} inequalities", kMostInequalities);
    clauses.tests.emplace_back(
        [gap = Calculator(high - low), is_strict](const Site& site, const Point& /*slack*/) {
          return is_strict ? gap(site.point) > 0 : gap(site.point) >= 0;
        });
  }
}

Places::Clauses Places::read_clauses(const std::string& text, bool keep_ends) const {
  Clauses clauses;
  for (const std::string& clause : split_list(text)) {
    if (clause.find_first_of("<>") != std::string::npos) {
      read_inequalities(clause, keep_ends, clauses);
    } else if (clause.find('=') != std::string::npos) {
      if (clause.find("boundary") != std::string::npos && clause.find('(') != std::string::npos) {
        throw InputError(R"(only names can be joined: give that place's condition a "name")");
      }
      read_equality(clause, clauses);
    } else {
      clauses.sets.push_back(clause);
    }
  }
  if (clauses.sets.size() > 1) {
    throw InputError(R"("{}, {}" has two readings: write + for both, or & for what they share)",
                     clauses.sets[0], clauses.sets[1]);
  }
  return clauses;
}

Place Places::Clauses::narrow(Place place) const {
  for (const Place::Test& test : tests) place = place.where(test);
  return place;
}

std::pair<Place, Place> Places::in(const Setting& in) {
  const std::string text = in.text();
  return in.blame([&] {
    const Clauses clauses = read_clauses(text, true);
    if (clauses.fixed != 0) throw InputError(R"(a face belongs in the "at" of a condition)");
    const Solid part = clauses.sets.empty() ? shape_ : shape_ & solid(clauses.sets.front());
    const Place place = clauses.narrow(Place::inside(domain_, part, clauses.window));
    if (place.survey(1).empty()) throw InputError("no point of the shape lies in \"{}\"", text);
    const Place edge = Place::edge(domain_, shape_, part & make_box("", clauses.window, domain_));
    return std::pair(place,
                     edge.where([](const Site& site, const Point&) { return !site.on_boundary; }));
  });
}

Places::Selection Places::select(const std::string& at, Edges edges) {
  const Clauses clauses = read_clauses(at, false);
  Place place = Place::inside(domain_, shape_, clauses.window);
  for (const std::string& text : clauses.sets) {
    const Place named =
        SetParser<Place>(text, [&](const std::string& name) { return edge(name, edges); }).parse();
    const bool is_plane = (clauses.fixed & mask_of(domain_.space_axes())) != 0;
    place = is_plane ? named & place : named.within(clauses.window);
  }
  return {clauses.narrow(place), !clauses.sets.empty(), clauses.fixed != 0};
}

Places::Selection Places::at(const Setting& entry, Edges edges) {
  const std::string text = entry["at"].text();
  Selection selection = entry["at"].blame([&] { return select(text, edges); });
  if (entry["in"].exists()) selection.place = selection.place & in(entry["in"]).first;
  return selection;
}

std::vector<std::string> Places::notes() const {
  std::vector<std::string> notes;
  for (const auto& [name, region] : regions_) {
    if (!used_.contains(name)) {
      notes.push_back(
          fmt::format(R"(nothing uses the region '{}'; is it missing from "shape"?)", name));
    } else if (const Place part = Place::inside(domain_, box_ & region);
               part.dimension() < domain_.dimensions() || part.survey(1).empty()) {
      notes.push_back(fmt::format("the region '{}' lies outside the domain", name));
    }
  }
  return notes;
}

}  // namespace locres
