#include "engine/least_squares.hpp"

#include <algorithm>

namespace locres {
namespace {

constexpr int kChunk = 384;  // points whose Jacobian rows are held at once

// A term of a few points, such as an initial value, would otherwise pass for very noisy.
constexpr int kFewestNoisyPoints = 50;

std::vector<double> weights_of(const Model& model, const Loss& loss, const Tensor& parameters) {
  Tape tape(parameters.device(), parameters.precision());
  return loss.weighting(model.parameters.leaves(tape, parameters)).weights.value().values();
}

}  // namespace

LeastSquares::Pass::Pass(const Model& model, const Loss::Pass& pass, const Tensor& parameters)
    : source(pass),
      width(static_cast<int>(pass.terms.size())),
      values(model, pass.points, pass.residuals, width, parameters),
      chunk(std::make_shared<Points>(parameters.device(), pass.points->columns(),
                                     std::min(kChunk, pass.points->capacity()))),
      jacobian(model, chunk, pass.residuals, width, parameters),
      aimed(std::make_shared<Points>(parameters.device(), pass.points->columns() + width,
                                     pass.points->capacity())) {}

LeastSquares::LeastSquares(const Model& model, Loss loss, const Tensor& parameters)
    : loss_(std::move(loss)), weights_(weights_of(model, loss_, parameters)) {
  for (const Loss::Pass& pass : loss_.passes) {
    if (pass.points->capacity() > 0) passes_.emplace_back(model, pass, parameters);
  }
  aimed_ = std::make_unique<FusedLoss>(model, aimed_loss(), parameters);
  const int size = round_up(parameters.shape().columns, Gram::kPanel);
  normal_ = parameters.zeros({size, size});
}

// The gradient of ‖r − t‖² is 2 Jᵀ(r − t). So with targets t = r − v, an ordinary loss gives Jᵀ v.
Loss LeastSquares::aimed_loss() const {
  Loss aimed{loss_.term_count, {}, [weights = weights_](const Weights& w) {
               return Loss::Weighting{
                   w[0].tape->leaf({1, static_cast<int>(weights.size())}, weights),
                   w[0].constant(0)};
             }};
  for (const Pass& pass : passes_) {
    const auto misses = [&source = pass.source](Scope& scope) {
      std::vector<Var> results = source.residuals(scope);
      for (int column = source.points->columns(); Var& r : results) r = r - scope.column(column++);
      return results;
    };
    aimed.passes.push_back({pass.aimed, misses, pass.source.terms});
  }
  return aimed;
}

std::vector<double> LeastSquares::factors(const Pass& pass) const {
  const std::vector<double> inverse_counts = loss_.inverse_counts();
  std::vector<double> roots;
  for (const int term : pass.source.terms)
    roots.push_back(std::sqrt(weights_[term] * inverse_counts[term]));
  return roots;
}

std::vector<double> LeastSquares::residuals() {
  std::vector<double> all;
  for (Pass& pass : passes_) {
    const std::vector<double> factor = factors(pass), values = pass.values.run().values();
    for (std::size_t i = 0; i < values.size(); ++i)
      all.push_back(values[i] * factor[i % pass.width]);
  }
  return all;
}

double LeastSquares::variance_per_point(std::span<const double> residuals) const {
  std::vector<double> inverse_counts = loss_.inverse_counts();
  for (double& inverse : inverse_counts) inverse = std::min(inverse, 1.0 / kFewestNoisyPoints);
  double sum = 0;
  auto next = residuals.begin();
  for (const Pass& pass : passes_) {
    for (int point = 0; point < pass.source.points->count(); ++point) {
      for (const int term : pass.source.terms) sum += inverse_counts[term] * std::pow(*next++, 2);
    }
  }
  return sum;
}

std::vector<double> LeastSquares::pull_back(std::span<const double> v,
                                            std::span<const double> residuals) {
  // Scaled up, so that a tiny v is not lost in the rounding of r − t.
  double largest = std::numeric_limits<double>::min();
  for (const double value : v) largest = std::max(largest, std::abs(value));
  std::size_t next = 0;
  for (Pass& pass : passes_) {
    const Tensor points = pass.source.points->rows();
    const auto [count, columns] = points.shape();
    const std::vector<double> factor = factors(pass);
    std::vector<double> targets(Shape{count, pass.width}.size());
    for (std::size_t i = 0; i < targets.size(); ++i, ++next) {
      targets[i] = (residuals[next] - v[next] / largest) / factor[i % pass.width];
    }
    pass.aimed->resize(count);
    const Tensor uploaded(points.device(), Precision::f64, {count, pass.width}, targets);
    points.device()->run(copy_op(pass.aimed->rows().columns(0, columns), points));
    points.device()->run(copy_op(pass.aimed->rows().columns(columns, pass.width), uploaded));
  }
  aimed_->run();
  std::vector<double> result = aimed_->gradient().values();
  for (double& value : result) value *= largest / 2;
  return result;
}

const double* LeastSquares::normal_matrix() {
  const Device& device = normal_.device();
  device->zero(normal_.data(), normal_.shape().size() * sizeof(double));
  for (Pass& pass : passes_) {
    const Tensor points = pass.source.points->rows();
    const std::vector<double> factor = factors(pass);
    for (int first = 0; first < points.shape().rows; first += kChunk) {
      pass.chunk->resize(std::min(kChunk, points.shape().rows - first));
      device->run(copy_op(pass.chunk->rows(), points.rows(first, pass.chunk->count())));
      for (int i = 0; i < pass.width; ++i) {
        std::vector<double> seed(pass.width);
        seed[i] = factor[i];
        device->run(Gram{normal_.matrix(), pass.jacobian.run(seed, first + i > 0).matrix()});
      }
    }
  }
  if (device->name() == "cpu") return static_cast<const double*>(normal_.data());
  on_host_ = normal_.values();
  return on_host_.data();
}

}  // namespace locres
