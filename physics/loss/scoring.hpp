#pragma once

#include "physics/loss/predictor.hpp"

namespace locres {

struct Score {
  std::string name;
  double relative_l2 = 0;  // or the root mean square, if the reference is zero
  double max = 0;
};

// Compares the network with a reference. Its figures are only ever reported.
class Scorer {
 public:
  Scorer(const Pinn& pinn, const Samples& reference, const Tensor& parameters);

  // On all of the reference, or on `most` points spread evenly through it.
  std::vector<Score> score(int most = std::numeric_limits<int>::max());

 private:
  const Samples& reference_;
  const std::vector<std::string>& up_to_constant_;
  Predictor predict_;
};

}  // namespace locres
