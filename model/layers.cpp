#include "model/layers.hpp"

namespace locres {

Linear::Linear(Parameters& parameters, const std::string& name, int in, int out)
    : weight_(parameters.add({name + ".weight", {out, in}, 0, 1 / std::sqrt(in)})),
      bias_(parameters.add({name + ".bias", {out}, 0, 1 / std::sqrt(in)})) {}

Var Linear::operator()(const Weights& weights, Var x) const {
  return matmul(x, transpose(weights[weight_])) + weights[bias_];
}

RbfEncoder::RbfEncoder(Parameters& parameters, int inputs, int centres, double sigma)
    : a_raw_(parameters.add({"encoder.a_raw", {inputs, centres}})),
      b_raw_(parameters.add({"encoder.b_raw", {inputs, centres}})),
      sigma_(sigma) {
  for (int i = 0; i < centres; ++i) grid_.push_back(-1 + 2.0 * i / (centres - 1));
}

std::vector<Var> RbfEncoder::operator()(const Weights& weights,
                                        const std::vector<Var>& inputs) const {
  const Var grid = inputs.front().tape->leaf({1, static_cast<int>(grid_.size())}, grid_);
  const Var centres = (1 + 0.5 * tanh(weights[a_raw_])) * grid;
  const Var b = 0.1 + softplus(weights[b_raw_]);
  const Var sharpness = 1 / sqrt(square(b * sigma_) + 1e-8);

  std::vector<Var> features;
  for (int i = 0; i < std::ssize(inputs); ++i) {
    features.push_back(gaussian((inputs[i] - rows(centres, i, 1)) * rows(sharpness, i, 1)));
  }
  return features;
}

}  // namespace locres
