#include "experiments/resume.hpp"

#include "experiments/identity.hpp"
#include "physics/language/parser.hpp"

namespace locres {
namespace {

// A setting may be written as an expression.
double number_in(const Json& setting) {
  return setting.is_string() ? parse_expression(setting, Names())->value : setting.get<double>();
}

// All that says when a run stops.
Json length_of(const Json& problem) {
  const Json& training = problem["training"];
  const Json& last = training["stages"].back();
  Json steps = Json::array();
  for (const Json& stage : training["stages"]) steps.push_back(stage["steps"]);
  return {{"steps", steps},
          {"seconds", training.value("seconds", Json())},
          {"tolerance", last.value("tolerance", Json())},
          {"operations", last.value("operations", Json())}};
}

// Without that, and without the stages that extensions have added to the run's `own`.
Json without_length(Json identity, std::size_t own, bool keeps_earlier_steps) {
  Json& training = identity["training"];
  training.erase("seconds");
  if (training.contains("growth")) training["growth"].erase("operations");
  Json& stages = training["stages"];
  while (stages.size() > own && stages.back().value("continues", false))
    stages.erase(stages.size() - 1);
  stages.back().erase("tolerance");
  for (Json& stage : stages) {
    if (keeps_earlier_steps && &stage != &stages.back()) continue;
    for (const char* key : {"steps", "planned_steps", "operations", "widest"}) stage.erase(key);
  }
  return identity;
}

// Gives the problem the stages and the limits that the run has been following.
void follow(const Json& followed, Json& problem) {
  for (const char* key : {"stages", "growth", "seconds"}) {
    problem["training"].erase(key);
    if (followed["training"].contains(key)) problem["training"][key] = followed["training"][key];
  }
}

// Ends the problem's stages where the run is now.
void close_stages(Json& problem, TrainingState& state) {
  problem = as_timed(problem, state);
  state.timed_stages.clear();
  Json& stages = problem["training"]["stages"];
  stages.erase(stages.begin() + state.stage.index + 1, stages.end());
  Json& stage = stages.back();
  stage["planned_steps"] = static_cast<int>(
      std::max(number_in(stage["steps"]), number_in(stage.value("planned_steps", Json(0)))));
  stage["steps"] = state.step - state.stage.first_step;
  if (stage["optimiser"] == "gauss_newton") stage["widest"] = state.width;
  state.stage.ending = StopReason::finished;
}

// The last `share` of a stage, at the rates that it has there.
Json rest_of(Json stage, double share) {
  for (const char* key : {"steps", "planned_steps", "operations", "widest"}) stage.erase(key);
  stage["continues"] = true;
  if (!stage.contains("decay")) return stage;
  const auto [rate, decay] = std::pair(number_in(stage["rate"]), number_in(stage["decay"]));
  if (decay > 0) {
    stage.update(
        {{"rate", rate * std::min(1.0, share / decay)}, {"decay", std::min(1.0, decay / share)}});
  }
  return stage;
}

// The run goes on from where it is, to the length that is `wanted` now.
void extend(Json& problem, const TrainingSettings& wanted, bool counts_steps,
            Checkpoint& checkpoint) {
  TrainingState& state = checkpoint.state;
  const Json& own_stages = checkpoint.course.asked["training"]["stages"];
  const int more = wanted.steps() - state.step;
  const bool is_out_of_time = wanted.seconds > 0 && wanted.seconds <= state.seconds;
  if (state.stage.index + 1 < std::ssize(own_stages))
    throw InputError("its length can change only in its last stage");
  if (counts_steps && more < 0) throw InputError("it has taken {} steps already", state.step);

  close_stages(problem, state);
  if (is_out_of_time || (counts_steps && more == 0)) return;
  Json& training = problem["training"];
  double steps = more;  // of the run's own last stage, with all its extensions
  for (std::size_t i = own_stages.size() - 1; i < training["stages"].size(); ++i)
    steps += number_in(training["stages"][i]["steps"]);
  Json stage =
      rest_of(own_stages.back(), counts_steps ? more / steps : 1 - state.seconds / wanted.seconds);
  if (counts_steps) stage["steps"] = more;
  if (const Stage& last = wanted.stages.back(); last.is_gauss_newton()) {
    stage["tolerance"] = last.tolerance;
    if (counts_steps) stage["operations"] = last.operations;
    if (!counts_steps) training["growth"]["operations"] = kMaxWeight;
  }
  training["stages"].push_back(stage);
  if (wanted.seconds > 0) training["seconds"] = wanted.seconds;
}

}  // namespace

void take_up(Checkpoint& checkpoint, const TrainFlags& flags, ProblemFile& file, Problem& problem) {
  const Json length = length_of(file.document);
  const std::size_t own = checkpoint.course.asked["training"]["stages"].size();
  // --steps and the clock set every stage's steps.
  const bool keeps = !flags.steps && checkpoint.course.extension.is_null() &&
                     checkpoint.state.timed_stages.empty();
  blame("cannot resume " + flags.out.string(), [&] {
    const std::string difference =
        first_difference(without_length(checkpoint.course.asked, own, keeps),
                         without_length(identity_of(file.document, {}), own, keeps), file.document);
    if (!difference.empty()) throw InputError("{}", difference);
    follow(checkpoint.course.followed, file.document);
    const bool counts_steps = problem.training.seconds == 0 || flags.steps;
    // As a total, since --steps shares itself out among whatever stages there are.
    const Json target = {counts_steps ? problem.training.steps() : 0, problem.training.seconds,
                         length["tolerance"]};
    const bool is_as_before = length == length_of(file.document) ||
                              target == checkpoint.course.extension ||
                              length == length_of(as_timed(file.document, checkpoint.state));
    if (!is_as_before) {
      extend(file.document, problem.training, counts_steps, checkpoint);
      checkpoint.course.extension = target;
    }
  });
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
