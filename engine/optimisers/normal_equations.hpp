// The step d that makes ‖J d − v‖² + μ ‖d‖² least. There are two ways to write it,
//
//   d = (JᵀJ + μ I)⁻¹ Jᵀ v        in weight space: a matrix with a row for each parameter
//     = Jᵀ (J Jᵀ + μ I)⁻¹ v       in point space: a matrix with a row for each residual
//
// and we take the smaller. JᵀJ is summed over chunks of points, so its memory does not grow with
// them. J Jᵀ needs J whole, but then J is smaller than JᵀJ would be.
#pragma once

#include <deque>

#include "engine/optimisers/residuals.hpp"
#include "engine/plan/jacobian.hpp"

namespace locres {

class NormalEquations {
 public:
  // The parameters are float64.
  NormalEquations(const Model& model, Residuals& residuals, const Tensor& parameters);

  // The multiplications and additions of one `linearise` and one `factorise`.
  static double operations(double residuals, double parameters);
  bool is_in_point_space() const { return static_cast<bool>(jacobian_); }

  // Takes J at the present parameters, which must be in place again for each `solve`.
  void linearise();
  // False if the damping μ is too small for the rounding errors.
  bool factorise(double damping);
  Vector solve(const Vector& v);

 private:
  struct Pass {
    Pass(const Model& model, const Loss::Pass& pass, const Tensor& parameters);

    std::shared_ptr<Points> chunk;  // some of its points
    FusedJacobian jacobian;
  };

  Residuals& residuals_;
  std::deque<Pass> passes_;
  Tensor jacobian_;  // in point space only
  Tensor normal_;
  std::unique_ptr<Cholesky> cholesky_;
};

}  // namespace locres
