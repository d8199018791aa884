#include "engine/optimisers/normal_equations.hpp"

#include <algorithm>

namespace locres {
namespace {

constexpr int kChunk = 384;  // points whose Jacobian rows are made at once

}  // namespace

NormalEquations::Pass::Pass(const Model& model, const Loss::Pass& pass, const Tensor& parameters)
    : chunk(std::make_shared<Points>(parameters.device(), pass.points->columns(),
                                     std::clamp(pass.points->capacity(), 1, kChunk))),
      jacobian(model, chunk, pass.residuals, static_cast<int>(pass.terms.size()), parameters) {}

NormalEquations::NormalEquations(const Model& model, Residuals& residuals, const Tensor& parameters)
    : residuals_(residuals) {
  std::int64_t rows = 0;
  for (const Loss::Pass& pass : residuals.loss().passes) {
    passes_.emplace_back(model, pass, parameters);
    rows += pass.points->capacity() * std::ssize(pass.terms);
  }
  const int columns = parameters.shape().columns;
  const int smaller = static_cast<int>(std::min<std::int64_t>(rows, columns));
  if (rows < columns) jacobian_ = parameters.zeros({smaller, columns});
  const int size = round_up(smaller, Gram::kPanel);
  normal_ = parameters.zeros({size, size});
  cholesky_ = parameters.device()->cholesky(size);
}

double NormalEquations::operations(double residuals, double parameters) {
  const auto [size, depth] = std::minmax(residuals, parameters);
  return size * size * (depth + size / 3);
}

void NormalEquations::linearise() {
  const Device& device = normal_.device();
  device->zero(normal_.data(), normal_.shape().size() * sizeof(double));
  for (const Residuals::Block& block : residuals_.blocks()) {
    auto& [chunk, jacobian] = passes_[block.pass];
    const Tensor points = residuals_.loss().passes[block.pass].points->rows();
    Vector seed(block.stride);
    seed[block.residual] = block.factor;
    for (int first = 0; first < block.points; first += kChunk) {
      chunk->resize(std::min(kChunk, block.points - first));
      device->run(copy_op(chunk->rows(), points.rows(first, chunk->count())));
      const Tensor rows = jacobian.run(seed, first + block.residual > 0);
      if (is_in_point_space()) {
        const int pitch = rows.shape().columns;
        device->run(copy_op(
            jacobian_.block(std::int64_t{block[first]} * pitch, rows.shape(), block.stride * pitch),
            rows));
      } else {
        device->run(Gram{normal_.matrix(), rows.matrix()});
      }
    }
  }
  if (!is_in_point_space()) return;
  device->run(Gram{normal_.matrix(), jacobian_.rows(0, residuals_.size()).transposed().matrix()});
}

bool NormalEquations::factorise(double damping) {
  return cholesky_->factorise(static_cast<const double*>(normal_.data()), damping);
}

Vector NormalEquations::solve(const Vector& v) {
  return is_in_point_space() ? residuals_.pull_back(cholesky_->solve(v))
                             : cholesky_->solve(residuals_.pull_back(v));
}

}  // namespace locres
