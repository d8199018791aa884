// What the engine is asked to differentiate: networks, equations over them, and a loss over points.
// All are plain functions that record tape ops. textbook.hpp and plan/fused.hpp each run them.
#pragma once

#include <array>
#include <functional>

#include "engine/ops.hpp"
#include "engine/parameters.hpp"
#include "engine/points.hpp"

namespace locres {

inline constexpr int kMaxAxes = 8;

struct Network {
  std::vector<int> axes;  // the coordinates that it reads
  // From a column of points for each of those, to a column for each output.
  std::function<Var(const std::vector<Var>& coordinates, const Weights&)> forward;
};

struct Model {
  Parameters parameters;
  std::vector<Network> networks;
  // The fused path differentiates by x / unit, so that u_xxxx in nanometres does not overflow.
  std::array<double, kMaxAxes> units{1, 1, 1, 1, 1, 1, 1, 1};
};

// What equations are written in. Every Var here is one number per point.
class Scope {
 public:
  Scope(Tape& tape, Weights weights) : tape_(tape), weights_(std::move(weights)) {}
  virtual ~Scope() = default;

  virtual Var column(int index) = 0;  // the first columns are the coordinates
  virtual Var field(int network, int output) = 0;
  virtual Var d(Var expression, int axis) = 0;

  Var constant(double number) { return tape_.constant(number); }
  const Weights& weights() const { return weights_; }

 protected:
  Tape& tape() { return tape_; }

 private:
  Tape& tape_;
  Weights weights_;
};

using Equations = std::function<std::vector<Var>(Scope&)>;

// loss = Σ weight · term + penalty. A term is the mean, over the points of all passes that feed
// it, of its squared residuals.
struct Loss {
  struct Pass {
    std::shared_ptr<const Points> points;
    Equations residuals;
    std::vector<int> terms;  // the term of each residual
  };
  struct Weighting {
    Var weights;  // 1 × term_count
    Var penalty;
  };

  int term_count = 0;
  std::vector<Pass> passes;
  std::function<Weighting(const Weights&)> weighting;

  // One over each term's number of points.
  std::vector<double> inverse_counts() const;
};

struct LossValue {
  double total = 0;
  std::vector<double> terms;
  std::vector<double> weights;
};

}  // namespace locres
