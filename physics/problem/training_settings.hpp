// The `training` key of a problem file.
#pragma once

#include "physics/geometry/unit_points.hpp"
#include "physics/problem/setting.hpp"

namespace locres {

inline constexpr int kMaxPoints = 100'000'000;
inline constexpr int kMaxSteps = 1'000'000'000;
inline constexpr double kMaxWeight = 1e30;

struct Stage {
  int steps = 10'000;
  double rate = 2e-3;
  double decay = 1;  // the last share of the steps, over which the rate falls to zero
  Precision precision = Precision::f32;
};

struct WeightingSettings {
  bool adaptive = true;
  double gamma = 1;
  double start = 1;
  double rate = 1e-3;
};

// At each multiple of `every` from `start` to `end`, add the worst `add` of `candidates` points.
struct RefinementSettings {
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

// If `collocated`, observations serve as residual points, so there need be no others.
TrainingSettings read_training(const Setting& setting, bool collocated);

}  // namespace locres
