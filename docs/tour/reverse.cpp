// The plan for a loss on u_xx, and its gradient beside the tape's.
#include <fmt/core.h>

#include "docs/tour/small_problem.hpp"
#include "engine/device.hpp"
#include "engine/explain/plan_listing.hpp"
#include "engine/plan/fused.hpp"
#include "engine/textbook.hpp"

using namespace locres;

int main() {
  const Device cpu = open_device("cpu").device;
  const Model model = small_model(4, 2);
  const Tensor parameters = initial_parameters(model, cpu);
  const Loss loss = derivative_loss(2, 10, cpu);

  FusedLoss fused(model, loss, parameters);
  fmt::print("{}", as_text(list_plan(fused.plan(), {"x"})));
  fused.run();
  fmt::print("the first weight's gradient: plan {:.8e}, tape {:.8e}\n",
             fused.gradient().values()[0], textbook_loss(model, loss, parameters).gradient[0]);
}
