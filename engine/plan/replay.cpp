#include "engine/plan/replay.hpp"

namespace locres {

Job replay(Tape& tape, const std::vector<Assignment>& assignments) {
  std::vector<Var> roots;
  for (const Assignment& assignment : assignments) roots.push_back(assignment.from);
  Job compute = tape.device()->prepare(tape.schedule(roots), Backend::Order::in_turn);

  std::vector<TensorOp> copies;
  for (const auto& [to, from] : assignments) copies.push_back(copy_op(to, from.value()));
  return in_sequence(std::move(compute), tape.device()->prepare(copies, Backend::Order::any));
}

Job in_sequence(Job first, Job second) {
  return [first = std::move(first), second = std::move(second)] {
    first();
    second();
  };
}

}  // namespace locres
