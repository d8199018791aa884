#include "physics/loss/point_layout.hpp"

#include <set>

namespace locres {

PointLayout::PointLayout(const Problem& problem, const std::vector<Expression>& expressions,
                         Place place)
    : domain_(problem.domain), place_(std::move(place)) {
  Mask used = 0;
  for (const Expression& expression : expressions) {
    used |= expression->tables;
    has_normal_ |= expression->normal_axes != 0;
  }
  columns_ = domain_.dimensions() * (has_normal_ ? 2 : 1);
  for (int i = 0; i < std::ssize(problem.tables); ++i) {
    if (!has(used, i)) continue;
    tables_[i] = {problem.tables[i], columns_};
    columns_ += problem.tables[i]->columns();
  }
}

// What stands under a derivative must stay a formula, since a column has no slope.
void PointLayout::keep_sources(const std::vector<Expression>& expressions) {
  constexpr std::size_t most = 64;
  std::set<Expression> seen{nullptr}, differentiated{nullptr};
  std::vector<Expression> found;
  const std::function<void(const Expression&)> forbid = [&](const Expression& node) {
    if (differentiated.insert(node).second) forbid(node->a), forbid(node->b);
  };
  const std::function<void(const Expression&)> search = [&](const Expression& node) {
    if (!seen.insert(node).second) return;
    if (node->kind == ExpressionNode::derivative) return forbid(node);
    if (Calculator::accepts(node) && node->depth > 2) return found.push_back(node);
    search(node->a);
    search(node->b);
  };
  std::ranges::for_each(expressions, search);
  for (const Expression& source : found) {
    if (!differentiated.contains(source) && sources_.size() < most)
      sources_.emplace_back(source, Calculator(source)), ++columns_;
  }
}

std::optional<int> PointLayout::source_column(const Expression& expression) const {
  for (int i = 0; i < std::ssize(sources_); ++i) {
    if (sources_[i].first == expression) return columns_ - static_cast<int>(sources_.size()) + i;
  }
  return {};
}

std::pair<const LookupTable&, int> PointLayout::table(int index) const {
  const auto& [table, column] = tables_.at(index);
  return {*table, column};
}

void PointLayout::append(const Point& point, std::vector<double>& rows) const {
  rows.insert(rows.end(), point.begin(), point.begin() + domain_.dimensions());
  if (has_normal_) {
    std::optional<Site> site = place_.locate(point, domain_.slack(Place::kRounding));
    if (!site) site = place_.locate(point, domain_.slack(kFileRounding));
    if (!site || !site->normal) {
      throw InputError("there is no normal at {}: it is a corner, or on no edge",
                       domain_.describe(point));
    }
    rows.insert(rows.end(), site->normal->begin(), site->normal->begin() + domain_.dimensions());
  }
  for (const auto& [index, entry] : tables_) entry.first->append_columns(point, domain_, rows);
  for (const auto& [source, calculate] : sources_) rows.push_back(calculate(point));
}

// Looks beyond each end of each table, so that no later draw of points can fail.
void PointLayout::require_tables_cover_place() const {
  std::vector<double> unused;
  for (const auto& [index, entry] : tables_) {
    const Extent covered = entry.first->extent();
    for (const int axis : entry.first->axes()) {
      Extent below = everywhere(), above = below;
      below[axis].upper = covered[axis].lower;
      above[axis].lower = covered[axis].upper;
      for (const Extent& beyond : {below, above}) {
        for (const Site& site : place_.within(beyond).survey(1)) append(site.point, unused);
      }
    }
  }
}

void PointLayout::sample(int count, Sampler sampler, Random random, const RowSink& sink) const {
  constexpr std::size_t chunk = 1 << 17;
  std::vector<double> rows;
  place_.sample(count, sampler, random, [&](const Site& site) {
    append(site.point, rows);
    if (rows.size() >= chunk) sink(rows), rows.clear();
  });
  sink(rows);
}

}  // namespace locres
