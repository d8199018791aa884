// A loss seen as ‖r‖², where r lists every residual at every point, each times the root of its
// term's weight per point. J is the Jacobian of r. It is never held whole, so memory grows with the
// points only by r itself.
#pragma once

#include <deque>

#include "engine/fused.hpp"
#include "engine/jacobian.hpp"

namespace locres {

class LeastSquares {
 public:
  // The parameters are float64, and read afresh at each call. The terms keep the weights that they
  // have now.
  LeastSquares(const Model& model, Loss loss, const Tensor& parameters);

  std::vector<double> residuals();
  // Σ over the terms of weight · term / points.
  double variance_per_point(std::span<const double> residuals) const;
  // Jᵀ v, given the residuals at these parameters.
  std::vector<double> pull_back(std::span<const double> v, std::span<const double> residuals);
  // JᵀJ, laid out as `Gram::out` is, on the host. It is valid until the next call.
  const double* normal_matrix();
  int normal_size() const { return normal_.shape().rows; }

 private:
  struct Pass {
    Pass(const Model& model, const Loss::Pass& pass, const Tensor& parameters);

    const Loss::Pass& source;
    int width;
    FusedValues values;
    std::shared_ptr<Points> chunk;  // some of its points
    FusedJacobian jacobian;
    std::shared_ptr<Points> aimed;  // all of them, with a target for each residual
  };

  Loss aimed_loss() const;
  std::vector<double> factors(const Pass& pass) const;

  Loss loss_;
  std::vector<double> weights_;
  std::deque<Pass> passes_;
  std::unique_ptr<FusedLoss> aimed_;
  Tensor normal_;
  std::vector<double> on_host_;
};

}  // namespace locres
