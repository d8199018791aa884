// One neuron, and its gradient.
#include <fmt/core.h>

#include "engine/device.hpp"
#include "engine/explain/tape_listing.hpp"
#include "engine/grad.hpp"

using namespace locres;

int main() {
  Tape tape(open_device("cpu").device, Precision::f64);
  const Var x = tape.leaf({3, 1}, {-1, 0.5, 2});
  const Var w = tape.leaf({1, 1}, {0.7}), b = tape.leaf({1, 1}, {0.1});

  const Var y = tanh(matmul(x, w) + b);
  const Var dw = grad(y, w);  // of the sum of y

  TapeLister lister({{x, "x"}, {w, "w"}, {b, "b"}});
  fmt::print("{}", as_text({"", {lister.list("y", {y}), lister.list("grad(y, w)", {dw})}}));
  fmt::print("dw = {:.6f}\n", dw.value().values()[0]);
  fmt::print("y again is the same node: {}\n", tanh(matmul(x, w) + b) == y);
}
