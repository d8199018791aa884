// What a loss on the n-th derivative costs, by nested `grad` and by a jet.
#include <fmt/core.h>

#include "docs/tour/small_problem.hpp"
#include "engine/device.hpp"
#include "engine/explain/plan_listing.hpp"
#include "engine/explain/tape_listing.hpp"
#include "engine/plan/fused.hpp"

using namespace locres;

int main() {
  const Device cpu = open_device("cpu").device;
  const Model model = small_model(32, 4);
  const Tensor parameters = initial_parameters(model, cpu);

  fmt::print("order  tape: nodes  operations    bytes   plan: ops  operations\n");
  for (int order = 0; order <= 6; ++order) {
    const Loss loss = derivative_loss(order, 1, cpu);
    const Cost tape = list_textbook(model, loss.passes[0], parameters, {"x"}).cost();
    const Cost plan = list_plan(FusedLoss(model, loss, parameters).plan(), {"x"}).cost();
    fmt::print("{:5}{:13}{:12.0f}{:9.0f}{:12}{:12.0f}\n", order, tape.steps,
               tape.products + tape.others, tape.bytes, plan.steps, plan.products + plan.others);
  }
}
