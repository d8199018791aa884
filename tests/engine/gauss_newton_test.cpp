#include "engine/gauss_newton.hpp"

#include <numeric>

#include "engine/textbook.hpp"
#include "tests/support/oracle.hpp"

namespace locres {
namespace {

double dot(const Doubles& a, const Doubles& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// A x, for a symmetric matrix of which the upper half is given.
Doubles times(const double* upper, int pitch, const Doubles& x) {
  Doubles product(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t j = 0; j < x.size(); ++j)
      product[i] += upper[std::min(i, j) * pitch + std::max(i, j)] * x[j];
  }
  return product;
}

TEST_CASE("Cholesky solves positive systems, and refuses others", "[gauss_newton]") {
  const int n = GENERATE(1, 24, 47, 130), threads = GENERATE(1, 3);
  const int size = round_up(n, Gram::kPanel);
  Random random(n, "matrix");
  const Tensor rows(cpu_device(), Precision::f64, {200, n},
                    uniform_values(Shape{200, n}.size(), random));
  const Tensor gram = rows.zeros({size, size});
  cpu_device()->run(Gram{gram.matrix(), rows.matrix()});
  const auto* upper = static_cast<const double*>(gram.data());

  const Doubles x = uniform_values(n, random);
  Doubles right = times(upper, size, x);
  for (int i = 0; i < n; ++i) right[i] += 0.5 * x[i];
  cpu::Cholesky cholesky(size, threads);
  CHECK(!cholesky.factorise(upper, -100));
  REQUIRE(cholesky.factorise(upper, 0.5));
  CHECK_CLOSE(cholesky.solve(right), x, 1e-12);
}

// Several networks, equations, passes and chunks, and an unknown in a summed stream.
OracleCase coupled() {
  return case_for(Prepared(R"json({
      "domain": {"x": [0, 1], "t": [0, 2]}, "fields": ["u", "v"],
      "unknowns": {"nu": {"start": 0.3}, "k": {"of": ["x"]}},
      "equations": ["u_t + u*u_x = max(nu, 0.1)*u_xx", "v = k*u"],
      "conditions": [{"at": "t = 0", "hold": "u = x", "points": 5}, {"at": "x = 1", "hold": ["v", "nu^2 = 2"], "points": 3}],
      "model": {"width": 5, "blocks": 1, "centres": 3}, "training": {"points": 390}})json"));
}

TEST_CASE("The normal equations agree with the tape", "[gauss_newton]") {
  const OracleCase test = coupled();
  const Tensor exact_parameters = test.parameters_on(cpu_device(), Precision::f64);
  const TextbookLoss exact =
      textbook_loss(test.model, test.loss_on(cpu_device()), exact_parameters);
  const std::size_t trained = test.parameters.size() - exact.value.terms.size();  // all but δ
  Random random(0, "direction");
  Doubles direction = uniform_values(trained, random);
  direction.resize(test.parameters.size());

  on_every_device([&](const Device& device) {
    const Tensor parameters = test.parameters_on(device, Precision::f64);
    LeastSquares problem(test.model, test.loss_on(device, 2), parameters);
    const auto residuals_at = [&](double step) {
      Doubles moved = test.parameters;
      for (std::size_t i = 0; i < moved.size(); ++i) moved[i] += step * direction[i];
      parameters.assign(moved);
      return problem.residuals();
    };
    constexpr double h = 1e-6;
    Doubles slope = residuals_at(h);  // J · direction
    for (std::size_t i = 0; const double behind : residuals_at(-h))
      slope[i] = (slope[i] - behind) / (2 * h), ++i;
    const Doubles r = residuals_at(0);

    CHECK_CLOSE(Doubles{dot(r, r)}, Doubles{dot(exact.value.terms, exact.value.weights)}, 1e-12);
    Doubles gradient = problem.pull_back(r, r);
    for (double& value : gradient) value *= 2;
    CHECK_CLOSE(std::span(gradient).first(trained), std::span(exact.gradient).first(trained),
                1e-11);
    const Doubles expected = problem.pull_back(slope, r);
    CHECK_CLOSE(times(problem.normal_matrix(), problem.normal_size(), direction), expected, 1e-7);
  });
}

TEST_CASE("Gauss-Newton follows Rosenbrock's valley to its minimum, and then stays",
          "[gauss_newton]") {
  const Prepared rosenbrock(R"json({
      "domain": {"x": [0, 1]}, "fields": ["u"], "unknowns": {"a": {"start": -1.2}, "b": {"start": 1}},
      "equations": ["10*(b - a^2)", "1 - a", "u = 2"], "scaling": {"variables": false, "equations": false},
      "model": {"kind": "pinn", "width": 1, "layers": 1}, "training": {"points": 1000}})json");
  const OracleCase test = case_for(rosenbrock);
  on_every_kind_of_device([&](const Device& device) {
    const Tensor parameters = test.parameters_on(device, Precision::f64);
    GaussNewton optimiser(test.model, test.loss_on(device), parameters);
    int steps = 0;
    while (steps < 60 && optimiser.step()) ++steps;
    CHECK(steps < 60);
    CHECK_CLOSE(rosenbrock.pinn.unknowns(parameters.values()), (Doubles{1, 1}), 1e-14);
  });
}

}  // namespace
}  // namespace locres
