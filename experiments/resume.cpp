#include "experiments/resume.hpp"

#include "experiments/identity.hpp"

namespace locres {
namespace {

// Without all that only says when to stop.
Json without_length(Json identity) {
  Json& training = identity["training"];
  training.erase("seconds");
  if (training.contains("growth")) training["growth"].erase("operations");
  Json& stages = training["stages"];
  while (stages.back().value("continues", false)) stages.erase(stages.size() - 1);
  for (Json& stage : stages) {
    for (const char* key : {"steps", "planned_steps", "operations", "widest", "tolerance"})
      stage.erase(key);
  }
  return identity;
}

bool are_same(const Json& a, const Json& b) { return first_difference(a, b, {}).empty(); }

// Gives the problem the stages and the limits that the run has been following.
void follow(const Json& followed, Json& problem) {
  for (const char* key : {"stages", "growth", "seconds"}) {
    problem["training"].erase(key);
    if (followed["training"].contains(key)) problem["training"][key] = followed["training"][key];
  }
}

// The last `share` of `wanted`, at the rates that it would have had there.
Json further_stage(Json wanted, double share) {
  for (const char* key : {"planned_steps", "widest", "window_steps"}) wanted.erase(key);
  wanted.update({{"continues", true}, {"windows", 1}});
  if (const double decay = wanted.value("decay", 0.0); decay > 0) {
    wanted["rate"] = wanted["rate"].get<double>() * std::min(1.0, share / decay);
    wanted["decay"] = std::min(1.0, decay / share);
  }
  return wanted;
}

void close_last_stage(Json& problem, TrainingState& state) {
  problem = as_timed(problem, state);
  state.timed_stages.clear();
  Json& stage = problem["training"]["stages"].back();
  stage["planned_steps"] = std::max(stage.value("steps", 0), stage.value("planned_steps", 0));
  stage["steps"] = state.step - state.stage.first_step;
  if (stage["optimiser"] == "gauss_newton") stage["widest"] = state.width;
  state.stage.ending = StopReason::finished;
}

// The run goes on from where it is, to the length that is `asked` for now.
void extend(Json& problem, const TrainingSettings& asked, Json wanted, bool counts_steps,
            TrainingState& state) {
  const int more = asked.steps() - state.step;
  if (state.stage.index + 1 < std::ssize(problem["training"]["stages"]))
    throw InputError("its length can change only in its last stage");
  if (counts_steps && more < 0) throw InputError("it has taken {} steps already", state.step);
  if (asked.seconds > 0 && asked.seconds <= state.seconds)
    throw InputError("it has taken {:.3g} seconds already", state.seconds);
  if (counts_steps && more == 0 && state.stage.ending) return;

  close_last_stage(problem, state);
  Json& training = problem["training"];
  if (asked.seconds > 0) training["seconds"] = asked.seconds;
  if (counts_steps) {
    wanted["steps"] = more;
    const double share = 1.0 * more / std::max({asked.stages.back().steps, more, 1});
    if (more > 0) training["stages"].push_back(further_stage(wanted, share));
    return;
  }
  for (const char* key : {"steps", "operations"}) wanted.erase(key);
  training["stages"].push_back(further_stage(wanted, 1 - state.seconds / asked.seconds));
  if (training.contains("growth")) training["growth"]["operations"] = kMaxWeight;
}

}  // namespace

void take_up(Checkpoint& checkpoint, const TrainFlags& flags, ProblemFile& file, Problem& problem) {
  const Json asked = identity_of(file.document, {});
  const Json wanted = file.document["training"]["stages"].back();
  try {
    const std::string difference =
        first_difference(without_length(checkpoint.asked), without_length(asked), file.document);
    if (!difference.empty()) throw InputError("{}", difference);
    follow(checkpoint.followed, file.document);
    if (!are_same(asked, checkpoint.asked) && !are_same(asked, checkpoint.followed)) {
      const bool counts_steps = problem.training.seconds == 0 || flags.steps;
      extend(file.document, problem.training, wanted, counts_steps, checkpoint.state);
      checkpoint.asked = asked;
    }
  } catch (const InputError& error) {
    throw InputError("cannot resume {}: {}. To train something else from its weights, use --from",
                     flags.out.string(), error.what());
  }
  problem = read_problem(file.document, file.path);
}

Json as_timed(Json problem, const TrainingState& state) {
  problem["training"].erase("seconds");
  for (std::size_t i = 0; const auto& [steps, planned_steps, widest] : state.timed_stages) {
    Json& stage = problem["training"]["stages"][i++];
    stage.update({{"steps", steps}, {"planned_steps", planned_steps}});
    if (widest < kMaxWidth) stage["widest"] = widest;
  }
  return problem;
}

}  // namespace locres
