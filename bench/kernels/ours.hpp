// Our two columns of the kernel benchmark: the fused path, and the tape.
#pragma once

#include "bench/kernels/workload.hpp"
#include "model/networks.hpp"

namespace locres {

// A workload, with the model that its parameters belong to.
struct Bench {
  // Fills in the workload's arrays: initial weights, and `points` random points.
  Bench(Workload outline, const NetworkSettings& network, int points, Device device);

  Workload workload;
  Device device;
  Model model;
  std::function<Loss::Weighting(const Weights&)> weighting;
};

Contender fused_contender(const Bench& bench);
Contender tape_contender(const Bench& bench);

// The tape has no ops for Adam or selection: both paths call the same kernels for those.
inline bool tape_can_do(Workload::Task task) {
  return task != Workload::adam && task != Workload::top_m;
}

}  // namespace locres
