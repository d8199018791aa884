#pragma once

#include "engine/fused.hpp"
#include "physics/pinn.hpp"
#include "physics/samples.hpp"

namespace locres {

struct Score {
  std::string name;
  double relative_l2 = 0;
  double max = 0;
};

// Compares the network with a reference. Its figures are only ever reported.
class Scorer {
 public:
  Scorer(const Pinn& pinn, const Samples& reference, const Tensor& parameters);
  std::vector<Score> score();

 private:
  const Samples& reference_;
  FusedValues prediction_;
};

}  // namespace locres
