#include "model/networks.hpp"

#include <fmt/core.h>

#include <numeric>
#include <optional>

#include "model/layers.hpp"

namespace locres {

Network make_network(const NetworkSettings& settings, const std::vector<Interval>& domain,
                     int outputs, Parameters& parameters) {
  const int inputs = static_cast<int>(domain.size()), width = settings.width;
  std::optional<RbfEncoder> encoder;
  if (settings.has_encoder()) encoder.emplace(parameters, inputs, settings.centres, settings.sigma);
  const Linear input(parameters, "input", inputs * (encoder ? 1 + settings.centres : 1), width);

  std::vector<std::pair<Linear, Linear>> blocks;
  std::vector<Linear> layers;
  for (int i = 0; settings.has_blocks() && i < settings.blocks; ++i) {
    const Linear first(parameters, fmt::format("blocks.{}.linear1", i), width, width);
    blocks.emplace_back(first,
                        Linear(parameters, fmt::format("blocks.{}.linear2", i), width, width));
  }
  for (int i = 0; !settings.has_blocks() && i + 1 < settings.layers; ++i) {
    layers.emplace_back(parameters, fmt::format("layers.{}", i), width, width);
  }
  const Linear output(parameters, "output", width, outputs);

  Network network;
  network.axes.resize(inputs);
  std::iota(network.axes.begin(), network.axes.end(), 0);
  network.forward = [=](const std::vector<Var>& coordinates, const Weights& w) {
    std::vector<Var> s;
    for (const auto& [lower, upper] : domain) {
      s.push_back((coordinates[s.size()] - (lower + upper) / 2) * (2 / (upper - lower)));
    }
    Var h = input(w, encoder ? (*encoder)(w, s) : concat(s));
    h = settings.input_activation == "silu" ? silu(h) : tanh(h);
    for (const auto& [linear1, linear2] : blocks) {
      h = settings.skip * h + linear2(w, tanh(linear1(w, h)));
    }
    for (const Linear& layer : layers) h = tanh(layer(w, h));
    return output(w, h);
  };
  return network;
}

}  // namespace locres
