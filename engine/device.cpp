#include "engine/device.hpp"

#include <dlfcn.h>

#include "engine/support/error.hpp"
#include "kernels/cpu/backend.hpp"
#include "kernels/cuda/module.hpp"

namespace locres {
namespace {

// The CUDA back end is a module because merely loading cuBLAS costs more than a small run. It is
// never unloaded: tensors hold its deleters.
Device open_cuda() {
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) {
    throw std::runtime_error("no NVIDIA driver could be loaded");
  }
  void* module = dlopen("liblocres_cuda.so", RTLD_NOW);
  void* entry = module != nullptr ? dlsym(module, "locres_open_cuda") : nullptr;
  if (entry == nullptr) {
    throw std::runtime_error(fmt::format(
        "the CUDA module, which is built if nvcc is on the PATH, did not load ({})", dlerror()));
  }
  return Device(reinterpret_cast<decltype(&locres_open_cuda)>(entry)());
}

}  // namespace

DeviceChoice open_device(const std::string& name, int threads) {
  if (name == "cpu") return {cpu::make_backend(threads), ""};
  if (name != "cuda" && name != "auto") {
    throw InputError("unknown device '{}': choose auto, cpu or cuda", name);
  }
  try {
    return {open_cuda(), ""};
  } catch (const std::runtime_error& error) {
    if (name == "cuda") throw InputError("--device cuda: no usable GPU: {}", error.what());
    return {cpu::make_backend(threads), error.what()};
  }
}

}  // namespace locres
