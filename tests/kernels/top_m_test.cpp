#include <algorithm>
#include <numeric>

#include "tests/support/support.hpp"

namespace locres {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

void check_against_sort(const Doubles& scores, int m) {
  const int count = static_cast<int>(scores.size());
  INFO("top " << m << " of " << count);
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](int a, int b) {
    return scores[a] > scores[b] || (std::isnan(scores[b]) && !std::isnan(scores[a]));
  });
  order.resize(std::min(m, count));
  std::ranges::sort(order);

  Doubles rows, expected{7, 7};
  for (int i = 0; i < count; ++i) rows.insert(rows.end(), {1.0 * i, -1.0 * i});
  for (const int i : order) expected.insert(expected.end(), {1.0 * i, -1.0 * i});
  on_every_device([&](const Device& device) {
    Points chosen(device, 2, 1 + static_cast<int>(order.size()));
    chosen.assign(Doubles{7, 7});
    chosen.append_top(Points(device, 2, rows), Tensor(device, Precision::f64, {count, 1}, scores),
                      m);
    CHECK(chosen.rows().values() == expected);
  });
}

TEST_CASE("Top-m agrees with a sort", "[top_m]") {
  Random random(0, "scores");
  const Doubles awkward{kNan, -kNan, kInfinity, -kInfinity, 0.0, -0.0, 1, 1 + 0x1p-52, -1, 1e-300};
  for (const int count : {1, 255, 257, 3000}) {
    Doubles tied;
    for (int i = 0; i < count; ++i)
      tied.push_back(awkward[random.below(static_cast<int>(awkward.size()))]);
    for (const int m : {0, 1, count / 2, count * 9 / 10, count, count + 5}) {
      check_against_sort(uniform_values(count, random), m);
      check_against_sort(tied, m);
    }
  }
  check_against_sort(Doubles(600, kNan), 10);
  check_against_sort({}, 10);
}

}  // namespace
}  // namespace locres
