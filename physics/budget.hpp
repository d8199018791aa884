#pragma once

#include <cmath>
#include <optional>

#include "engine/stopwatch.hpp"

namespace locres {

// The seconds that a stage may take, if they are limited. All that the clock decides goes through
// here, so that it can be written down for the run to be repeated.
class Budget {
 public:
  explicit Budget(std::optional<double> seconds = {}) : seconds_(seconds) {}

  double seconds_left() const { return seconds_ ? *seconds_ - clock_.seconds() : INFINITY; }

  // Whether there is time for `more` operations, at the pace of those `done`. One refusal is final.
  bool allows(double more, double done) {
    has_refused_ |= more / done * clock_.seconds() > seconds_left();
    return !has_refused_;
  }
  bool has_refused() const { return has_refused_; }

 private:
  std::optional<double> seconds_;
  Stopwatch clock_;
  bool has_refused_ = false;
};

}  // namespace locres
