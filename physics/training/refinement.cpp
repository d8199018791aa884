#include "physics/training/refinement.hpp"

namespace locres {
namespace {

// It ranks points as the norm does.
Expression sum_of_squares(const std::vector<Expression>& residuals) {
  Expression total = number(0);
  for (const Expression& residual : residuals) total = total + residual * residual;
  return total;
}

}  // namespace

Refinement::Refinement(const Pinn& pinn, RefinementSettings settings, const PointSet& set,
                       const Tensor& parameters)
    : training_(pinn.problem().training),
      settings_(settings),
      set_(set),
      candidates_(std::make_shared<Points>(parameters.device(), set.columns, settings_.candidates)),
      scores_(pinn.model(), candidates_,
              pinn.equations({sum_of_squares(set.residuals)}, set.layout), 1, parameters) {}

void Refinement::refine(int step, Points& residual_points) {
  const Random random = training_.random(fmt::format("candidates {}", step));
  candidates_->resize(0);
  set_.layout.sample(candidates_->capacity(), training_.sampler, random,
                     [&](std::span<const double> rows) { candidates_->append(rows); });
  const Tensor scores = scores_.run();
  if (settings_.is_proportional) {
    // Efraimidis and Spirakis: the top m of |r| / E, for exponential E, are a draw weighted by |r|.
    Random luck = training_.random(fmt::format("luck {}", step));
    std::vector<double> squares(scores.shape().rows);
    for (double& square : squares) square = std::pow(std::log(1 - luck.uniform()), 2);
    const Tensor divisors(scores.device(), Precision::f64, scores.shape(), squares);
    scores.device()->run(TensorOp{Precision::f64,
                                  false,
                                  {Arithmetic::divide},
                                  scores.matrix(),
                                  scores.matrix(),
                                  divisors.matrix()});
    const int surplus = residual_points.count() + settings_.add - residual_points.capacity();
    if (surplus > 0) residual_points.erase(set_.count, surplus);  // the oldest
  }
  residual_points.append_top(*candidates_, scores, settings_.add);
}

}  // namespace locres
