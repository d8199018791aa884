// The `training` key of a problem file.
#pragma once

#include "physics/geometry/unit_points.hpp"
#include "physics/problem/setting.hpp"

namespace locres {

inline constexpr int kMaxPoints = 100'000'000;
inline constexpr int kMaxSteps = 1'000'000'000;
inline constexpr double kMaxWeight = 1e30;

struct Stage {
  enum Optimiser : std::uint8_t { adam, gauss_newton };

  Optimiser optimiser = adam;
  int steps = 10'000;
  Precision precision = Precision::f32;
  double rate = 2e-3;        // Adam's
  double decay = 1;          // the last share of its steps, over which the rate falls to zero
  double tolerance = 1e-13;  // Gauss-Newton ends once the terms, on fresh points, add up to less
};

struct WeightingSettings {
  bool adaptive = true;
  double gamma = 1;
  double start = 1;
  double rate = 1e-3;
};

// At each multiple of `every` from `start` to `end`, choose `add` of `candidates` points.
struct RefinementSettings {
  // Drawn with chances in proportion to their residuals, in place of those chosen before. Otherwise
  // they are the worst, and stay for good.
  bool is_proportional = false;
  int start = 0;
  int end = kMaxSteps;
  int every = 1000;
  int add = 0;
  int candidates = 10'000;

  bool is_due(int step) const {
    return add > 0 && step >= start && step <= end && step % every == 0;
  }
  // The points added before step `steps`.
  std::int64_t total(int steps) const;
};

struct TrainingSettings {
  int seed = 0;
  int points = 2000;
  Sampler sampler = Sampler::sobol;
  int resample_every = 0;  // or never
  int log_every = 100;
  WeightingSettings weighting;
  RefinementSettings refinement;
  std::vector<Stage> stages;

  int steps() const;
  Random random(std::string_view purpose) const {
    return {static_cast<std::uint64_t>(seed), purpose};
  }
};

// If `collocated`, observations serve as residual points, so there need be no others. `usual` is
// the optimiser if no stages are given.
TrainingSettings read_training(const Setting& setting, int dimensions, bool collocated,
                               Stage::Optimiser usual);

// Whether the key leaves the choice of optimiser to us, or chooses Gauss-Newton.
bool allows_gauss_newton(const Setting& setting);

}  // namespace locres
