// Levenberg and Marquardt's damped Gauss-Newton method, with geodesic acceleration (Transtrum and
// Sethna, 2012). To make ‖r‖² smaller, it solves
//
//   (JᵀJ + μ I) v = −Jᵀ r           the step that is best if r is linear in the parameters
//   (JᵀJ + μ I) a = −Jᵀ r_vv        where r_vv is the curvature of r along v
//
// and moves by v + a / 2, which follows a curved valley much further than v alone. The damping μ
// falls after a step that helps, and rises until one does.
#pragma once

#include "engine/least_squares.hpp"
#include "kernels/cpu/dense.hpp"

namespace locres {

class GaussNewton {
 public:
  static constexpr double kFirstDamping = 1;

  // Updates the float64 parameters in place.
  GaussNewton(const Model& model, Loss loss, Tensor parameters, double damping = kFirstDamping);

  // False, with nothing changed, if no damping gives a smaller loss.
  bool step();
  double damping() const { return damping_; }

 private:
  using Vector = std::vector<double>;

  Vector residuals_at(const Vector& parameters);
  Vector propose(const Vector& start, const Vector& r, const Vector& gradient);

  Tensor parameters_;
  LeastSquares problem_;
  cpu::Cholesky cholesky_;  // on the host, for either device
  double damping_;
};

}  // namespace locres
