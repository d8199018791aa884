#include "engine/device.hpp"
#include "experiments/commands.hpp"
#include "experiments/process.hpp"
#include "experiments/progress.hpp"
#include "experiments/summary.hpp"

namespace locres {
namespace {

void describe(const Pinn& pinn, const Dataset& dataset, const DeviceFlags& flags) {
  const Problem& problem = pinn.problem();
  tell(flags,
       fmt::format("model: {}, {} parameters", problem.model.kind, pinn.model().parameters.size()));
  for (const Stage& stage : problem.training.stages) {
    const std::string length =
        problem.training.seconds > 0
            ? ""
            : fmt::format(", {}{} steps", stage.has_schedule() ? "" : "up to ", stage.steps);
    tell(flags, fmt::format("stage: {} in {}{}", Stage::kNames.at(stage.optimiser),
                            name_of(stage.precision), length));
  }
  for (const PointSet& set : dataset.sets) {
    if (set.count > 0) tell(flags, fmt::format("points: {} {}", set.count, set.label));
  }
  for (const auto& [name, unit] : dataset.units)
    tell(flags, fmt::format("unit: {} in {}", name, unit));
  for (std::size_t v = 0; v < dataset.scales.size() && problem.scales_variables; ++v) {
    const auto [offset, spread] = dataset.scales[v];
    tell(flags, fmt::format("scale: {} around {:.3g}{}", problem.variables[v].name,
                            std::abs(offset) < 1e-9 * spread ? 0 : offset,
                            spread > 0 ? fmt::format(" ± {:.2g}", spread) : ""));
  }
  for (const std::string& note : dataset.notes) fmt::print(stderr, "note: {}\n", note);
}

// The problem without its limit of seconds, and with what the clock decided in its place.
Json as_planned(Json problem, const TrainingSettings& plan) {
  Json& training = problem["training"];
  training.erase("seconds");
  for (std::size_t i = 0; const Stage& stage : plan.stages) {
    training["stages"][i]["steps"] = stage.steps;
    training["stages"][i]["planned_steps"] = stage.planned();
    ++i;
  }
  if (training.contains("growth")) training["growth"]["width"] = plan.growth.width;
  return problem;
}

}  // namespace

int train_into(RunFolder& folder, ProblemFile file, const TrainFlags& flags,
               const ExtraFigures& extra_figures) {
  const Problem problem = configure(file, flags);
  const Device device = choose_device(flags);
  const Dataset dataset = make_dataset(problem);
  const Pinn pinn(problem, dataset.scales);
  describe(pinn, dataset, flags);

  std::optional<Progress> progress;
  if (!flags.quiet) progress.emplace(pinn);
  const auto on_log = [&](const LogEntry& entry) {
    if (entry.step == 0) folder.start(file.document);
    folder.log(pinn, entry);
    if (progress) progress->on_log(entry);
  };
  const auto should_stop = [&](int step) {
    if (progress) progress->on_step(step);
    return is_interrupted();
  };
  defer_interrupts();
  TrainingState state = initial_state(pinn);
  TrainingResult result;
  try {
    result = train(pinn, dataset, device, state, {on_log, should_stop});
  } catch (const std::exception&) {
    // The weights are kept, without asking more of a device that may have failed.
    if (state.step > 0) {
      Solution(pinn.with_width(state.width), state.parameters, open_device("cpu").device)
          .weights()
          .save(folder.path() / RunFolder::kWeights);
    }
    throw;
  }
  progress.reset();

  const Solution solution(pinn.with_width(state.width), state.parameters, device);
  folder.write_results(solution, dataset, state);
  if (problem.training.seconds > 0) folder.start(as_planned(file.document, result.plan));
  Json summary = summarise(solution, dataset, state, result);
  if (extra_figures) extra_figures(solution, dataset.reference, summary);
  folder.write_summary(summary);

  if (result.stop_reason == StopReason::diverged) {
    throw std::runtime_error(
        fmt::format("the loss is not finite after {} steps. Look for a division by zero, or a root "
                    "or logarithm of a negative number, or lower the rate. {} holds the run as it "
                    "was at step {}",
                    result.steps_run, folder.path().string(), state.step));
  }
  fmt::print("{}saved in {}\n", in_words(summary), folder.path().string());
  if (summary["converged"] == false)
    tell(flags, "for what may help, see \"When a run does not converge\" in docs/training.md");
  tell(flags, "for its figures: locres report " + folder.path().string());
  return result.stop_reason == StopReason::interrupted ? kExitInterrupted : 0;
}

int train_command(const TrainFlags& flags) {
  const ProblemFile file(flags.problem);
  RunFolder folder(flags.out, flags.problem.stem().string());
  return train_into(folder, file, flags);
}

}  // namespace locres
