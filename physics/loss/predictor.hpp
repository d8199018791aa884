#pragma once

#include "physics/loss/pinn.hpp"

namespace locres {

// Evaluates expressions on the fused path, at any number of points, a chunk at a time. It reads
// `parameters` afresh at each call.
class Predictor {
 public:
  using PointAt = std::function<Point(std::size_t)>;

  // Normals are those of `place`.
  Predictor(const Pinn& pinn, const std::vector<Expression>& expressions, const Place& place,
            const Tensor& parameters);

  // A row of values for each point.
  std::vector<double> operator()(std::size_t count, const PointAt& point_at);

 private:
  PointLayout layout_;
  std::size_t width_;
  std::shared_ptr<Points> points_;
  FusedValues values_;
};

}  // namespace locres
