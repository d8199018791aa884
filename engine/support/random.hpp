#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

namespace locres {

// Counter-based random numbers: the n-th draw is a hash of the seed, the purpose and n. So there is
// no generator state to save, and one more draw for one purpose shifts no other.
class Random {
 public:
  Random(std::uint64_t seed, std::string_view purpose) : key_(mix(seed)) {
    for (const char letter : purpose) key_ = mix(key_ ^ static_cast<unsigned char>(letter));
  }

  // In [0, 1).
  double uniform() { return static_cast<double>(mix(key_ + kGolden * draws_++) >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  int below(int count) { return static_cast<int>(uniform() * count); }

  double sign() { return uniform() < 0.5 ? -1 : 1; }

  // Box–Muller.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  static constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;

  // SplitMix64's output function.
  static std::uint64_t mix(std::uint64_t x) {
    x += kGolden;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t key_;
  std::uint64_t draws_ = 0;
};

}  // namespace locres
