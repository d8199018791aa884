#include "engine/optimisers/catalogue.hpp"
#include "engine/optimisers/gauss_newton.hpp"
#include "engine/optimisers/lbfgs.hpp"
#include "engine/optimisers/line_search.hpp"
#include "engine/optimisers/soap.hpp"
#include "tests/support/oracle.hpp"

namespace locres {
namespace {

// Rosenbrock's valley, whose minimum is at a = b = 1.
struct Valley : Prepared {
  explicit Valley(const Device& device)
      : Prepared(R"json({
          "domain": {"x": [0, 1]}, "fields": ["u"], "unknowns": {"a": {"start": -1.2}, "b": {"start": 1}},
          "equations": ["10*(b - a^2)", "1 - a", "u = 2"], "scaling": {"variables": false, "equations": false},
          "model": {"kind": "pinn", "width": 1, "layers": 1}, "training": {"points": 3}})json"),
        parameters(pinn.upload(initial_state(pinn).parameters, device, Precision::f64)),
        loss(pinn.loss(dataset.sets, device)),
        fused(pinn.model(), loss, parameters) {}

  // The steps that it took, of at most `steps`.
  int descend(Optimiser&& optimiser, int steps, double tolerance) const {
    int taken = 0;
    while (taken < steps && optimiser.step()) ++taken;
    CHECK_CLOSE(pinn.unknowns(parameters.values()), (Doubles{1, 1}), tolerance);
    return taken;
  }

  Tensor parameters;
  Loss loss;
  FusedLoss fused;
};

TEST_CASE("Gauss-Newton and L-BFGS reach the minimum, and then say that they cannot move",
          "[optimisers]") {
  on_every_kind_of_device([](const Device& device) {
    const Valley first(device);
    const Doubles no_noise{0};
    CHECK(first.descend(GaussNewton(first.pinn.model(), first.loss, first.parameters, no_noise), 60,
                        1e-14) < 60);
    Valley second(device);
    CHECK(second.descend(
              Lbfgs(second.fused, second.parameters, second.pinn.first_weighting_parameter()), 500,
              1e-10) < 500);
  });
}

TEST_CASE("Adam and SOAP reach the minimum", "[optimisers]") {
  const AdamSchedule schedule{
      .rate = 0.03, .second_from = 1000, .steps = 6000, .decay = 1, .warmup = 20};
  Valley first(cpu_device()), second(cpu_device());
  first.descend(Adam(first.fused, first.parameters, schedule), schedule.steps, 1e-3);
  second.descend(Soap(second.fused, second.pinn.model().parameters, second.parameters, schedule),
                 schedule.steps, 1e-3);
}

TEST_CASE("Every optimiser lowers the loss, and goes on from its state exactly", "[optimisers]") {
  const Doubles no_noise{0};
  for (const std::string& name : optimiser_names()) {
    INFO(name);
    const auto advance = [&](Valley& valley, int steps, const Optimiser::State& state) {
      const AdamSchedule schedule{.rate = 1e-4,
                                  .second_from = valley.pinn.first_weighting_parameter()};
      const auto optimiser = optimiser_named(name).make(
          {valley.pinn.model(), valley.fused, valley.parameters, schedule, no_noise, state});
      for (int step = 0; step < steps; ++step) optimiser->step();
      return optimiser->state();
    };
    const auto residual = [](Valley& valley) {
      return valley.fused.run(), valley.fused.value().terms[0];
    };
    Valley whole(cpu_device()), broken(cpu_device());
    const double start = residual(whole);
    advance(whole, 6, {});
    advance(broken, 3, advance(broken, 3, {}));
    CHECK(residual(whole) < start);
    CHECK(broken.parameters.values() == whole.parameters.values());
  }
}

TEST_CASE("L-BFGS starts again when its memory misleads it", "[optimisers]") {
  Valley valley(cpu_device());
  const Doubles s(valley.parameters.shape().size(), 1);
  Lbfgs misled(valley.fused, valley.parameters, valley.pinn.first_weighting_parameter(),
               {s, scaled(s, -1)});
  valley.descend(std::move(misled), 500, 1e-10);
}

TEST_CASE("The line search meets the strong Wolfe conditions", "[optimisers]") {
  const double first = GENERATE(1e-6, 0.3, 1.0, 40.0, 1e4);
  const auto along = [](double t) {  // least at 2, and not a number past 5
    return LinePoint{t, -2 * t / 3 - 2 * std::log(5 - t), -2.0 / 3 + 2 / (5 - t)};
  };
  const LinePoint start = along(0);
  const LinePoint found = search_line(along, start, first).value_or(start);
  CHECK(found.loss < start.loss);
  CHECK(std::abs(found.slope) <= 0.9 * std::abs(start.slope));
  CHECK(!search_line([](double t) { return LinePoint{t, t, -1}; }, {0, 0, -1}, first));
}

TEST_CASE("The rate rises over the warm-up, and falls over the last share of the steps",
          "[optimisers]") {
  on_every_device([](const Device& device) {
    // Under a constant gradient, each of Adam's steps is as long as its rate.
    const Tensor parameters(device, Precision::f64, {1, 2}),
        gradient(device, Precision::f64, {1, 2}, Doubles{-1, -1});
    AdamUpdate adam(
        parameters,
        {.rate = 1, .second_rate = 0.1, .second_from = 1, .steps = 8, .decay = 0.5, .warmup = 2});
    for (int step = 0; step < 8; ++step) adam.apply(gradient);
    CHECK_CLOSE(parameters.values(), (Doubles{0.5 + 4 + 0.75 + 0.5 + 0.25, 0.8}), 1e-7);
  });
}

}  // namespace
}  // namespace locres
