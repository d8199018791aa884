#pragma once

#include "engine/tape.hpp"

namespace locres {

struct Assignment {
  Tensor to;
  Var from;
};

// A job that computes each Var afresh from the tape's leaves, and then copies each to its tensor.
// What an earlier job on this tape computes, it takes from there.
Job replay(Tape& tape, const std::vector<Assignment>& assignments);

Job in_sequence(Job first, Job second);

}  // namespace locres
