#include "physics/refinement.hpp"

namespace locres {
namespace {

// It ranks points as the norm does.
Expression squared_norm(const std::vector<Expression>& residuals) {
  Expression total = number(0);
  for (const Expression& residual : residuals) total = total + residual * residual;
  return total;
}

}  // namespace

Refinement::Refinement(const Pinn& pinn, const PointSet& set, const Tensor& parameters)
    : training_(pinn.problem().training),
      layout_(set.layout),
      candidates_(std::make_shared<Points>(parameters.device(), set.columns,
                                           training_.refinement.candidates)),
      scores_(pinn.model(), candidates_, pinn.equations({squared_norm(set.residuals)}, layout_), 1,
              parameters) {}

void Refinement::refine(int step, Points& residual_points) {
  const Random random = training_.random(fmt::format("candidates {}", step));
  candidates_->resize(0);
  layout_.sample(candidates_->capacity(), training_.sampler, random,
                 [&](std::span<const double> rows) { candidates_->append(rows); });
  residual_points.append_top(*candidates_, scores_.run(), training_.refinement.add);
}

}  // namespace locres
