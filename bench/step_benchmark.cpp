// One training step (loss, gradient and both Adams), as a share of the multiply-add peak.
#include <benchmark/benchmark.h>

#include "bench/support.hpp"
#include "experiments/problems.hpp"
#include "experiments/setup.hpp"
#include "kernels/cpu/simd.hpp"

namespace locres {
namespace {

// Only the matrix products that the plan really does, without their padding.
double flops_of(const Plan& plan) {
  double multiply_adds = 0;
  for (const auto& [program, batch] : plan.sweep().passes) {
    for (const TileOp& op : program.ops) {
      if (const auto* product = std::get_if<Product>(&op)) {
        multiply_adds += 1.0 * batch.capacity * product->streams * product->depth * product->width;
      } else if (const auto* sum = std::get_if<WeightGradient>(&op)) {
        multiply_adds += 1.0 * batch.capacity * sum->streams * sum->left_width * sum->right_width;
      }
    }
  }
  return 2 * multiply_adds;
}

// On all cores. The best of several tries, since noise only ever slows one down.
double peak_flops(Precision precision) {
  double best = 0;
  for (int attempt = 0; attempt < 10; ++attempt) {
    double flops = 0;
    const double seconds = seconds_of([&] {
#pragma omp parallel reduction(+ : flops)
      flops += cpu::simd_targets().front()->multiply_add(precision, 5'000'000);
    });
    best = std::max(best, flops / seconds);
  }
  return best;
}

void step(benchmark::State& state, const char* problem, Precision precision,
          const std::vector<std::string>& changes) {
  ProblemFile file("benchmark", problem);
  TrainFlags flags;
  flags.sets = changes;
  const Device device = open_device("auto").device;
  TrainingStep step(configure(file, flags), device, precision);

  const double seconds = seconds_of([&] {
    for ([[maybe_unused]] const auto iteration : state) {
      step.run();
      device->wait();
    }
  });
  const double flops = flops_of(step.loss().plan()),
               rate = flops * static_cast<double>(state.iterations()) / seconds;
  state.SetLabel(device->description());
  state.counters["GFLOP"] = flops / 1e9;
  state.counters["GFLOP/s"] = rate / 1e9;
  if (device->name() != "cpu") return;
  const double peak = peak_flops(precision);
  state.counters["peak_GFLOP/s"] = peak / 1e9;
  state.counters["percent_of_peak"] = 100 * rate / peak;
}

// Burgers' own observations need a file, so here a condition stands in for them.
constexpr const char* kBurgersLike = R"json({
    "domain": {"x": [-1, 1], "t": [0, 1]}, "fields": ["u"],
    "unknowns": {"a": {}, "nu": {"start": 0.01, "positive": true}},
    "equations": ["u_t + a*u*u_x = nu*u_xx"], "conditions": [{"at": "t = 0", "hold": "u = -sin(pi*x)"}],
    "model": {"width": 64, "blocks": 3, "centres": 40}})json";

constexpr const char* kPlate = R"json({
    "domain": {"x": [0, 1], "y": [0, 1]}, "fields": ["u"],
    "equations": ["u_xxxx + 2*u_xxyy + u_yyyy = sin(pi*x)*sin(pi*y)"],
    "conditions": [{"at": "boundary", "hold": "u = 0"}], "model": {"width": 50}})json";

void in_milliseconds(benchmark::internal::Benchmark* row) {
  row->Unit(benchmark::kMillisecond)->UseRealTime();
}

using enum Precision;
using Changes = std::vector<std::string>;
const Changes kNarrow{"model.width=20", "model.blocks=2", "model.centres=8"};

BENCHMARK_CAPTURE(step, ekdv, kEkdvProblem, f32, Changes{})->Apply(in_milliseconds);
BENCHMARK_CAPTURE(step, ekdv_f64, kEkdvProblem, f64, Changes{})->Apply(in_milliseconds);
BENCHMARK_CAPTURE(step, wake, kWakeProblem, f32, Changes{})->Apply(in_milliseconds);
BENCHMARK_CAPTURE(step, burgers, kBurgersLike, f32, Changes{})->Apply(in_milliseconds);
BENCHMARK_CAPTURE(step, burgers_100k_points, kBurgersLike, f32, Changes{"training.points=1e5"})
    ->Apply(in_milliseconds);
BENCHMARK_CAPTURE(step, narrow, kBurgersLike, f32, kNarrow)->Apply(in_milliseconds);
BENCHMARK_CAPTURE(step, narrow_f64, kBurgersLike, f64, kNarrow)->Apply(in_milliseconds);
BENCHMARK_CAPTURE(step, plate, kPlate, f32, Changes{})->Apply(in_milliseconds);

}  // namespace
}  // namespace locres
