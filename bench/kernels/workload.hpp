// One row of the kernel benchmark, in plain numbers. This is all that the LibTorch module sees of
// locres, so that it can be compiled by itself against any PyTorch.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace locres {

using Arrays = std::vector<std::vector<double>>;

struct Workload {
  enum Task : std::uint8_t {
    forward,  // yields the quantity at each point
    reverse,  // yields the δ-weighted loss of its mean square, then each parameter's gradient
    step,     // reverse and both Adams; yields the parameters, end to end
    adam,     // on `gradient`; yields the same
    top_m,    // by `scores`; yields the chosen points
  };
  struct Array {
    std::string name;
    std::vector<std::int64_t> dimensions;
    std::vector<double> values;
  };
  static constexpr int kEkdvResidual = -1;
  static constexpr double kRate = 1e-3, kDeltaRate = 2e-3;

  Task task = forward;
  int order = 0;  // the quantity is this derivative of u by x, or kEkdvResidual
  bool is_f64 = false;
  bool on_gpu = false;
  double sigma = 0;
  std::vector<Array> parameters{};  // named as in the weights file, with δ last
  std::vector<double> points{};     // rows of x and t, in [−1, 1]
  std::vector<double> gradient{}, scores{};
  int m = 0;
};

// One way to do a workload.
struct Contender {
  std::function<void()> run;
  std::function<void()> wait;      // for the device
  std::function<Arrays()> result;  // of the last run
};

// The LibTorch module's entry point.
extern "C" void locres_libtorch_contender(const Workload& workload, Contender& contender);

}  // namespace locres
