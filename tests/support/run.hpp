#pragma once

#include "physics/training/train.hpp"
#include "tests/support/oracle.hpp"

namespace locres {

// A problem, trained.
struct Run : Prepared {
  explicit Run(const std::string& text, const Device& device = cpu_device(),
               const Observer& observer = {})
      : Prepared(text),
        state(initial_state(pinn)),
        result(train(pinn, dataset, device, state, observer)) {}

  TrainingState state;
  TrainingResult result;
};

}  // namespace locres
