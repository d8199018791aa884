#include "engine/gauss_newton.hpp"

#include <numeric>

namespace locres {
namespace {

using Vector = std::vector<double>;

constexpr double kLeastDamping = 1e-20;
constexpr int kMostTries = 50;  // which raise the damping 1e30 times

// If what is left of r is noise, and weights are of order 1, Bayes's rule asks for a ridge of the
// noise's variance over the number of points. Each step undoes some of a ridge, so we damp by that
// times the steps of a run. This keeps noise from being fitted, and vanishes with r on clean data.
constexpr double kNoiseDamping = 200;

// a + factor · b
Vector moved(Vector a, double factor, const Vector& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

double squared_norm(const Vector& a) {
  return std::inner_product(a.begin(), a.end(), a.begin(), 0.0);
}

}  // namespace

GaussNewton::GaussNewton(const Model& model, Loss loss, Tensor parameters, double damping)
    : parameters_(std::move(parameters)),
      problem_(model, std::move(loss), parameters_),
      cholesky_(problem_.normal_size(), parameters_.device()->host_threads()),
      damping_(damping) {}

Vector GaussNewton::residuals_at(const Vector& parameters) {
  parameters_.assign(parameters);
  return problem_.residuals();
}

// Both solutions have the wrong sign here, and are subtracted.
Vector GaussNewton::propose(const Vector& start, const Vector& r, const Vector& gradient) {
  constexpr double h = 0.1;
  const Vector v = cholesky_.solve(gradient);
  const Vector ends = moved(residuals_at(moved(start, h, v)), 1, residuals_at(moved(start, -h, v)));
  parameters_.assign(start);
  const Vector a_h2 = cholesky_.solve(problem_.pull_back(moved(ends, -2, r), r));
  // A correction that is larger than the step itself is not to be trusted.
  const bool is_mild = squared_norm(a_h2) < 4 * std::pow(h, 4) * squared_norm(v);
  return is_mild ? moved(moved(start, -1, v), -0.5 / (h * h), a_h2) : moved(start, -1, v);
}

bool GaussNewton::step() {
  const Vector start = parameters_.values(), r = problem_.residuals();
  const Vector gradient = problem_.pull_back(r, r);
  if (!std::isfinite(squared_norm(gradient))) {
    parameters_.assign(moved(start, -1, gradient));  // as Adam would, so that the run has diverged
    return false;
  }
  const double* normal = problem_.normal_matrix();
  double damping = std::max(damping_, kNoiseDamping * problem_.variance_per_point(r));
  for (int tries = 0; tries < kMostTries; ++tries, damping *= 4) {
    if (!cholesky_.factorise(normal, damping)) continue;
    if (squared_norm(residuals_at(propose(start, r, gradient))) < squared_norm(r)) {
      damping_ = std::max(damping / 3, kLeastDamping);
      return true;
    }
  }
  parameters_.assign(start);
  return false;
}

}  // namespace locres
