// The error of tanh and exp as the kernels compute them. `locres-tests [vector_math]` prints it.
#include "engine/plan/fused.hpp"
#include "kernels/cpu/backend.hpp"
#include "tests/support/support.hpp"

namespace locres {
namespace {

Doubles through_kernels(Function function, const Doubles& x, const Device& device,
                        Precision precision) {
  const Model model{
      {},
      {{{0}, [=](const std::vector<Var>& in, const Weights&) { return apply(function, in[0]); }}}};
  const Equations value = [](Scope& scope) { return std::vector{scope.field(0, 0)}; };
  return FusedValues(model, std::make_shared<Points>(device, 1, x), value, 1,
                     Tensor(device, precision, {1, 0}))
      .run()
      .values();
}

// In units in the last place, over arguments spread evenly in magnitude and in its logarithm.
double largest_error(Function function, long double (*exact)(long double), double reach,
                     const Device& device, Precision precision) {
  Random random(0, "arguments");
  Doubles x = uniform_values(400'000, random, -reach, reach);
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (i % 2 == 0) x[i] *= std::exp2(random.uniform(-24, 0));
    if (precision == Precision::f32) x[i] = static_cast<float>(x[i]);
  }
  const Doubles y = through_kernels(function, x, device, precision);
  const int bits = precision == Precision::f32 ? 23 : 52;
  double largest = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const long double expected = exact(x[i]);
    const auto error =
        static_cast<double>(std::ldexp(std::abs(y[i] - expected), bits - std::ilogb(expected)));
    if (std::isnan(error) || error > largest) largest = error;
  }
  return largest;
}

TEST_CASE("Vector tanh and exp are accurate to a few units in the last place", "[vector_math]") {
  for (const cpu::SimdTarget* target : cpu::simd_targets()) {
    const Device device = cpu::make_backend(1, target);
    in_both_precisions([&](Precision precision) {
      const double of_tanh = largest_error(function_id<Tanh>, ::tanhl, 20, device, precision);
      const double of_exp = largest_error(
          function_id<Exp>, ::expl, precision == Precision::f32 ? 80 : 700, device, precision);
      fmt::print("{} {}: tanh {:.2f} ulp, exp {:.2f} ulp\n", target->name, name_of(precision),
                 of_tanh, of_exp);
      CHECK(of_tanh < 4);
      CHECK(of_exp < 2);
    });
  }
}

TEST_CASE("Vector tanh and exp saturate, and pass NaN on", "[vector_math]") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  on_every_device([&](const Device& device) {
    in_both_precisions([&](Precision precision) {
      const Doubles far{-infinity, -1e30, -1e3, 0, 1e3, 1e30, infinity};
      CHECK(through_kernels(function_id<Tanh>, far, device, precision) ==
            Doubles{-1, -1, -1, 0, 1, 1, 1});
      CHECK(through_kernels(function_id<Exp>, far, device, precision) ==
            Doubles{0, 0, 0, 1, infinity, infinity, infinity});
      for (const Function function : {function_id<Tanh>, function_id<Exp>}) {
        CHECK(std::isnan(through_kernels(function, {std::nan("")}, device, precision)[0]));
      }
    });
  });
}

}  // namespace
}  // namespace locres
