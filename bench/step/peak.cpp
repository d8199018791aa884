#include "bench/step/measurements.hpp"
#include "engine/explain/operation_counts.hpp"
#include "engine/support/stopwatch.hpp"

namespace locres {

double flops_of(const Plan& plan) {
  double flops = 0;
  for (const auto& [program, batch] : plan.sweep().passes) {
    for (const TileOp& op : program.ops) flops += batch.capacity * cost_of(op, program).products;
  }
  return flops;
}

double multiply_add_peak(const cpu::SimdTarget& simd, Precision precision) {
  double flops = 0;
  const double seconds = seconds_of([&] {
#pragma omp parallel reduction(+ : flops)
    flops += simd.multiply_add(precision, 10'000'000);
  });
  return flops / seconds;
}

double matrix_product_peak(const Device& device, Precision precision) {
  constexpr int n = 8192;
  Tape tape(device, precision);
  const Var matrix = tape.leaf(Tensor(device, precision, {n, n}));
  const Job product =
      device->prepare(tape.schedule({matmul(matrix, matrix)}), Backend::Order::in_turn);
  const auto run = [&] {
    product();
    device->wait();
  };
  run();
  return 2.0 * n * n * n / seconds_of(run);
}

}  // namespace locres
