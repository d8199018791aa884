// What a point must carry for some expressions to be evaluated at it:
//
//   │ coordinates │ the normal, if they use it │ each table that they use │ sources │ extra … │
#pragma once

#include "physics/problem/problem.hpp"

namespace locres {

// Takes rows, some at a time.
using RowSink = std::function<void(std::span<const double> rows)>;

class PointLayout {
 public:
  // Normals are those of `place`.
  PointLayout(const Problem& problem, const std::vector<Expression>& expressions, Place place);

  // Gives a column to each source term, such as sin(pi*x), so that it is worked out when a point is
  // drawn and not at every step.
  void keep_sources(const std::vector<Expression>& expressions);
  std::optional<int> source_column(const Expression& expression) const;

  int columns() const { return columns_; }  // before the extra ones
  int normal_column(int axis) const { return domain_.dimensions() + axis; }
  std::pair<const LookupTable&, int> table(int index) const;  // and its first column

  // Each throws InputError if a normal or a table is needed where there is none.
  void append(const Point& point, std::vector<double>& rows) const;
  void require_tables_cover_place() const;

  void sample(int count, Sampler sampler, Random random, const RowSink& sink) const;

 private:
  Box domain_;
  Place place_;
  bool has_normal_ = false;
  std::map<int, std::pair<std::shared_ptr<const LookupTable>, int>> tables_;
  std::vector<std::pair<Expression, Calculator>> sources_;
  int columns_ = 0;
};

}  // namespace locres
