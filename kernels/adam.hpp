// Adam (Kingma and Ba, 2015), with PyTorch's defaults. The paper runs two of them, one for the
// network and one for the loss weights; here they are two ranges of one vector, updated together.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/portable.hpp"

namespace locres {

// Kept in device memory, so that a step takes nothing from the host.
struct AdamClock {
  int step = 0;
  double rates[2] = {};  // this step's, with the first moment's bias correction
  double variance_correction = 0;
};

struct AdamSchedule {
  double rate = 1e-3;
  double second_rate = 1e-3;  // constant, for the parameters from `second_from` on
  int second_from = 0;
  int steps = 1;
  double decay = 0;  // `rate` falls linearly to zero over this last share of the steps
  int warmup = 0;    // and rises linearly over this many at the start
  double beta1 = 0.9, beta2 = 0.999;
};

struct AdamStep {
  static constexpr double epsilon = 1e-8;

  Precision precision{};
  int size = 0;
  void* parameters = nullptr;
  const void* gradient = nullptr;
  void* mean = nullptr;
  void* variance = nullptr;
  AdamClock* clock = nullptr;
  AdamSchedule schedule;

  LOCRES_RULE void tick() const {
    const double share_left = 1 - static_cast<double>(clock->step) / schedule.steps;
    const double fade = schedule.decay > 0 ? std::min(1.0, share_left / schedule.decay) : 1.0;
    const double step = ++clock->step;
    const double rise = step < schedule.warmup ? step / schedule.warmup : 1.0;
    const double mean_correction = 1 / (1 - std::pow(schedule.beta1, step));
    clock->rates[0] = schedule.rate * rise * fade * mean_correction;
    clock->rates[1] = schedule.second_rate * mean_correction;
    clock->variance_correction = 1 / (1 - std::pow(schedule.beta2, step));
  }

  template <class T>
  LOCRES_RULE void update(int i, const AdamClock& now) const {
    const T g = static_cast<const T*>(gradient)[i];
    T& m = static_cast<T*>(mean)[i];
    T& v = static_cast<T*>(variance)[i];
    m = T(schedule.beta1) * m + T(1 - schedule.beta1) * g;
    v = T(schedule.beta2) * v + T(1 - schedule.beta2) * g * g;
    const T rate = i < schedule.second_from ? T(now.rates[0]) : T(now.rates[1]);
    static_cast<T*>(parameters)[i] -=
        rate * m / (std::sqrt(v * T(now.variance_correction)) + T(epsilon));
  }
};

}  // namespace locres
