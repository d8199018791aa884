// Weights as a safetensors file: a little-endian 64-bit length, a JSON header of that length, and
// then the arrays, end to end. We store float64, which holds either precision exactly.
#pragma once

#include "engine/files.hpp"
#include "engine/parameters.hpp"
#include "model/networks.hpp"

namespace locres {

// The version of the weights file and of the run folder around it.
inline constexpr int kFormatVersion = 1;

void save_weights(const Path& path, const Parameters& parameters, std::vector<double> values,
                  const std::vector<Interval>& domain);

// Refuses a file whose arrays or domain are not those given.
std::vector<double> load_weights(const Path& path, const Parameters& parameters,
                                 const std::vector<Interval>& domain);

}  // namespace locres
