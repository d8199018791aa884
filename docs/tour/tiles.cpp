// A tile of two points goes through a program that we write by hand: tanh([x] @ w), with its slope.
#include <fmt/ranges.h>

#include <span>

#include "kernels/cpu/simd.hpp"

using namespace locres;

int main() {
  constexpr int pitch = 8, points = 2, width = 3;  // a row is a whole number of vectors
  const Slot x{0, pitch}, z{2 * pitch, pitch}, h{4 * pitch, pitch};  // each has two streams
  const std::vector<TileOp> ops{
      Product{.streams = 2, .depth = 1, .width = width, .out = z, .in = x, .addend = {}},
      Activate{.function = function_id<Tanh>,
               .width = width,
               .table = {.streams = 2, .order = 1},
               .out = h,
               .in = z}};

  const std::vector<double> w{1, 2, 3, 0, 0, 0, 0, 0};
  std::vector<double> slots(6 * pitch * points);
  const Tile<double> tile{
      .batch = {}, .points = points, .slots = slots.data(), .uniforms = w.data()};
  for (int p = 0; p < points; ++p) {
    *tile.row(x, p) = 0.1 * (p + 1);
    *tile.row(x.from_stream(1), p) = 1;  // dx/dx
  }
  cpu::simd_targets().front()->run_f64(ops.data(), 2, tile);

  for (int row = 0; row < 6 * points; ++row) {
    fmt::print("{:3}  {}{:2}  point {}  {:7.4f}\n", row * pitch, "xzh"[row / 4],
               row / 2 % 2 == 0 ? "" : "_x", row % 2,
               fmt::join(std::span(slots).subspan(row * pitch, width), " "));
  }
}
