#pragma once

#include "engine/tensor.hpp"

namespace locres {

// What Adam remembers between steps. Empty moments mean a fresh start.
struct AdamState {
  int step = 0;
  std::vector<double> mean, variance;
};

// Updates a flat parameter tensor in place, on its device. The rule is in kernels/adam.hpp.
class Adam {
 public:
  Adam(Tensor parameters, AdamSchedule schedule, const AdamState& state = {});

  void step(const Tensor& gradient);
  AdamState state() const;

 private:
  Tensor parameters_, mean_, variance_;
  std::shared_ptr<void> clock_;
  AdamSchedule schedule_;
};

}  // namespace locres
