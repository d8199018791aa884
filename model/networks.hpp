// The paper's network and its three baselines:
//
//                    plain tanh layers     residual blocks
//   raw inputs       pinn                  resnet
//   RBF encoding     rbf                   locres
#pragma once

#include "engine/loss.hpp"

namespace locres {

struct Interval {
  double lower = 0;
  double upper = 1;
};

struct NetworkSettings {
  std::string kind = "locres";
  int width = 32;
  int blocks = 2;  // locres and resnet
  int layers = 4;  // rbf and pinn, counting the input layer
  int centres = 16;
  double sigma = 0.25;
  std::string input_activation = "tanh";  // or "silu"
  double skip = 1;

  bool has_encoder() const { return kind == "locres" || kind == "rbf"; }
  bool has_blocks() const { return kind == "locres" || kind == "resnet"; }
};

// Adds its parameters to `parameters`. Coordinate i is mapped from `domain[i]` to [−1, 1].
Network make_network(const NetworkSettings& settings, const std::vector<Interval>& domain,
                     int outputs, Parameters& parameters);

}  // namespace locres
