// What training asks of an optimiser. Each updates a flat parameter tensor in place.
#pragma once

#include "engine/support/vector.hpp"

namespace locres {

class Optimiser {
 public:
  // All that it remembers between steps, as plain arrays. With none, it starts afresh.
  using State = std::vector<Vector>;

  Optimiser() = default;
  Optimiser(const Optimiser&) = delete;  // its jobs point into it
  Optimiser& operator=(const Optimiser&) = delete;
  virtual ~Optimiser() = default;

  // False, with the parameters as they were, if it can find no smaller loss.
  virtual bool step() = 0;
  // The points or the terms' weights have changed since the last step.
  virtual void on_new_loss() {}
  virtual State state() const = 0;
};

}  // namespace locres
