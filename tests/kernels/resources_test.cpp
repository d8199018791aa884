#include "kernels/cpu/resources.hpp"

#include "kernels/cpu/backend.hpp"
#include "tests/support/support.hpp"

namespace locres {
namespace {

struct Machine {
  explicit Machine(const std::map<std::string, std::string>& files) {
    for (const auto& [name, text] : files) {
      create_directories((root / name).parent_path());
      root.write(name, text);
    }
  }
  int cores() const { return cpu::usable_cores(root / ""); }
  double bytes() const { return cpu::available_bytes(root / ""); }

  TemporaryFolder root;
};

TEST_CASE("A container's quotas bound the cores and the memory") {
  const int all = Machine({}).cores();
  const Machine version_2({{"proc/self/cgroup", "0::/pod/job\n"},
                           {"proc/self/status", "Name:\tlocres\nVmRSS:\t 1 kB\n"},
                           {"proc/meminfo", "MemAvailable: 100 kB\nSwapFree: 0 kB\n"},
                           {"sys/fs/cgroup/pod/cpu.max", "50000 100000\n"},
                           {"sys/fs/cgroup/pod/job/cpu.max", "max 100000\n"},
                           {"sys/fs/cgroup/pod/job/memory.max", "4096\n"}});
  CHECK(version_2.cores() == 1);
  CHECK(version_2.bytes() == 3072);
  for (const auto& [quota, cores] : {std::pair("100000", 1), {"-1", all}, {"999900000", all}}) {
    const Machine version_1({{"proc/self/cgroup", "4:cpu,cpuacct:/docker/1\n"},
                             {"proc/meminfo", "MemAvailable: 100 kB\nSwapFree: 1 kB\n"},
                             {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", quota},
                             {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}});
    CHECK(version_1.cores() == cores);
    CHECK(version_1.bytes() == 101 * 1024);
  }
}

TEST_CASE("More memory than is left is refused before it is touched") {
  CHECK_THROWS_AS(cpu::allocate(std::size_t{1} << 46), std::runtime_error);
}

}  // namespace
}  // namespace locres
