// What locres-step can tell about a step, besides its time.
#pragma once

#include <nlohmann/json.hpp>

#include "bench/training_step.hpp"
#include "kernels/cpu/simd.hpp"

namespace locres {

// Writes what a peer needs to take the same step (case.json, case.safetensors), and the numbers
// that it must then find (locres.safetensors). This takes the first few steps.
void export_case(TrainingStep& step, const Path& folder);

// Only the matrix products that the plan really does, without their padding.
double flops_of(const Plan& plan);

// Flops per second, from one short try. The first uses all cores.
double multiply_add_peak(const cpu::SimdTarget& simd, Precision precision);
double matrix_product_peak(const Device& device, Precision precision);

// Times each part in a short run on the CPU, and multiplies by its count in the problem's own run.
Json overheads(Problem problem, const Device& device);

}  // namespace locres
