// What of the machine this process may use. A container may be given far less than it can see.
#pragma once

#include <filesystem>

namespace locres::cpu {

// Each reads /proc and /sys under `root`.
int usable_cores(const std::filesystem::path& root = "/");
double available_bytes(const std::filesystem::path& root = "/");

}  // namespace locres::cpu
