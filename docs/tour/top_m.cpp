// The three highest of six scores, on both devices.
#include <fmt/ranges.h>

#include "engine/device.hpp"
#include "engine/points.hpp"
#include "kernels/cuda/module.hpp"

using namespace locres;

int main() {
  const std::vector<double> rows{0, 1, 2, 3, 4, 5}, scores{0.5, -2, 3, NAN, 0.5, 0.75};
  for (int row = 0; row < 6; ++row)
    fmt::print("row {}: score {:>5}, key {:016x}\n", row, scores[row], rank_key(scores[row]));

  for (const Device& device : {open_device("cpu").device, Device(locres_open_cuda())}) {
    Points chosen(device, 1, 3);
    chosen.append_top(Points(device, 1, rows), Tensor(device, Precision::f64, {6, 1}, scores), 3);
    fmt::print("{} chooses rows {}\n", device->name(), chosen.rows().values());
  }
}
