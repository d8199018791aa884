#include "physics/refinement.hpp"

namespace locres {
namespace {

// It ranks points as the norm does.
Expression squared_norm(const std::vector<Expression>& residuals) {
  Expression total = number(0);
  for (const Expression& r : residuals) {
    total = combine(Arithmetic::add, total, combine(Arithmetic::multiply, r, r));
  }
  return total;
}

}  // namespace

Refinement::Refinement(const Pinn& pinn, const Tensor& parameters)
    : problem_(pinn.problem()),
      candidates_(std::make_shared<Points>(parameters.device(), problem_.domain.dimensions(),
                                           problem_.training.refinement.candidates)),
      scores_(pinn.model(), candidates_, pinn.equations({squared_norm(problem_.equations)}), 1,
              parameters) {}

void Refinement::refine(int step, Points& residual_points) {
  const Random random = problem_.training.random(fmt::format("candidates {}", step));
  candidates_->assign(problem_.domain.sample(candidates_->capacity(), random));
  residual_points.append_top(*candidates_, scores_.run(), problem_.training.refinement.add);
}

}  // namespace locres
