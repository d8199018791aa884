#include "kernels/cpu/resources.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <vector>

namespace locres::cpu {
namespace {

using std::filesystem::path;

// Our control group, and each above it: all their limits hold. A line of /proc/self/cgroup is
// "0::/path" in version 2, and "4:cpu,cpuacct:/path" in version 1.
std::vector<path> control_groups(const path& root) {
  std::vector<path> folders;
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(file, id, ':') &&
                                           std::getline(file, controllers, ':') &&
                                           std::getline(file, group);) {
    path folder = root / "sys/fs/cgroup" / controllers;
    folders.push_back(folder);
    for (const path& part : path(group).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

// Word `index` of a file. One that is absent, "max" or −1 is no limit.
double limit_in(const path& file, int index = 0) {
  std::ifstream words(file);
  double limit = 0;
  for (int i = 0; i <= index; ++i) words >> limit;
  return words && limit > 0 ? limit : INFINITY;
}

// Of a line such as "MemAvailable: 1024 kB".
double bytes_in(const path& file, const std::string& key, double otherwise) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return 1024 * std::stod(line.substr(key.size()));
  }
  return otherwise;
}

}  // namespace

int usable_cores(const path& root) {
  double cores = omp_get_max_threads();  // by the CPU affinity, or OMP_NUM_THREADS
  for (const path& group : control_groups(root)) {
    // A quota of time in each period. fmin passes over ∞ / ∞.
    cores = std::fmin(cores, limit_in(group / "cpu.max") / limit_in(group / "cpu.max", 1));
    cores = std::fmin(cores,
                      limit_in(group / "cpu.cfs_quota_us") / limit_in(group / "cpu.cfs_period_us"));
  }
  return std::max(1, static_cast<int>(std::lround(cores)));
}

double available_bytes(const path& root) {
  const path memory = root / "proc/meminfo";
  double bytes = bytes_in(memory, "MemAvailable:", INFINITY) + bytes_in(memory, "SwapFree:", 0);
  const double ours = bytes_in(root / "proc/self/status", "VmRSS:", 0);
  for (const path& group : control_groups(root)) {
    bytes = std::min({bytes, limit_in(group / "memory.max") - ours,
                      limit_in(group / "memory.limit_in_bytes") - ours});
  }
  return bytes;
}

}  // namespace locres::cpu
