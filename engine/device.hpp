#pragma once

#include <string>

#include "kernels/backend.hpp"

namespace locres {

struct DeviceChoice {
  Device device;
  std::string why_not_cuda;  // set if "auto" had to take the CPU
};

// `name` is "cpu", "cuda" or "auto". Zero threads means all cores.
DeviceChoice open_device(const std::string& name, int threads = 0);

}  // namespace locres
