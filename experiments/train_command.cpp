#include "experiments/commands.hpp"
#include "experiments/csv_text.hpp"
#include "experiments/identity.hpp"
#include "experiments/json_files.hpp"
#include "experiments/process.hpp"
#include "experiments/progress.hpp"
#include "experiments/resume.hpp"
#include "experiments/summary.hpp"
#include "physics/checkpoint.hpp"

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
    tell(flags,
         fmt::format("stage: {} in {}{}", stage.optimiser, name_of(stage.precision), length));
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
  for (const std::string& note : dataset.notes) say("note: " + note);
}

// The weights are copied, so that the run can be repeated whatever becomes of their source.
void start_from(const Path& source, RunFolder& folder, Json& problem) {
  const Path weights = folder.add_input("start.safetensors", [&] {
    return (is_directory(source) ? newest_weights(source) : WeightsFile(source)).bytes();
  });
  if (!problem.is_object()) return;  // which is refused later, in better words
  set_key(problem, "training.from", weights.string());
  // The weights do not hold such settings as sigma.
  const Path run = folder.has_checkpoint() ? folder.path()
                   : is_directory(source)  ? source
                                           : source.parent_path();
  if (!exists(run / RunFolder::kProblem)) return;
  Json model = ProblemFile(run / RunFolder::kProblem).document.at("model");
  model.erase("width");  // which they do hold. Unstated, it may grow.
  if (problem.contains("model")) model.merge_patch(problem["model"]);
  problem["model"] = model;
}

// If the run has come to its end, and written it down.
std::optional<Json> final_summary(const Path& folder, const Problem& problem,
                                  const TrainingState& state) {
  const bool is_at_end =
      state.stage.ending == StopReason::diverged ||
      (state.stage.ending && state.stage.index + 1 == std::ssize(problem.training.stages));
  Json summary = read_if_whole(folder / RunFolder::kSummary);
  if (!is_at_end || summary.is_null() || summary["stop_reason"] == "interrupted") return {};
  return std::optional<Json>(std::in_place, summary);
}

// Without data, the equations can hold exactly. Without a limit, the run was asked to make them.
bool has_failed(const Problem& problem, const Json& summary) {
  constexpr double far_off = 1e-2;
  const TrainingSettings& training = problem.training;
  const Json& residual = summary["fresh_residual"];
  return problem.data.empty() && problem.scales_equations && training.seconds == 0 &&
         training.stages.back().operations < kMaxWeight && summary["converged"] == false &&
         !(residual.is_number() && residual <= far_off);
}

// Returns the exit status.
int conclude(const Problem& problem, const Json& summary, const Path& folder,
             const TrainFlags& flags) {
  if (summary["stop_reason"] == "diverged") {
    throw std::runtime_error(fmt::format("{}. {} holds the run as it was at step {}",
                                         summary["verdict"].get<std::string>(), folder.string(),
                                         summary["steps"].get<int>()));
  }
  fmt::print("{}", printable(fmt::format("saved in {}\n{}", folder.string(), in_words(summary))));
  std::fflush(stdout);
  if (summary["stop_reason"] == "interrupted") {
    tell(flags,
         fmt::format("to go on, give the same command with --out {} --resume", shell_word(folder)));
    return kExitInterrupted;
  }
  if (summary["converged"] == false)
    tell(flags, "for what may help, see \"When a run does not converge\" in docs/training.md");
  tell(flags, "for its figures: " + report_command_line(folder));
  if (has_failed(problem, summary)) throw std::runtime_error("training did not solve the problem");
  return EXIT_SUCCESS;
}

}  // namespace

int train_into(RunFolder& folder, ProblemFile file, const TrainFlags& flags,
               const ExtraFigures& extra_figures) {
  if (!flags.from.empty()) start_from(flags.from, folder, file.document);
  Problem problem = configure(file, flags);
  std::optional<Checkpoint> resumed;
  if (folder.has_checkpoint()) {
    take_up(resumed.emplace(read_checkpoint(folder.path())), flags, file, problem);
    if (const auto summary = final_summary(folder.path(), problem, resumed->state))
      return conclude(problem, *summary, folder.path(), flags);
    tell(flags, fmt::format("resuming from step {}", resumed->state.step));
  } else if (flags.resume) {
    say(fmt::format("note: {} has no checkpoint, so training starts", folder.path().string()));
  }
  const Device device = choose_device(flags);
  const Dataset dataset = make_dataset(problem);
  Start start = resumed ? resumed_start(problem, resumed->state, resumed->weights)
                        : first_start(problem, dataset);
  const Pinn& pinn = start.pinn;
  TrainingState& state = start.state;
  describe(pinn, dataset, flags);

  std::optional<Progress> progress;
  if (!flags.quiet) progress.emplace(pinn, state);
  Course course = resumed ? resumed->course : Course{};
  course.followed = identity_of(file.document, {});
  if (!resumed) course.asked = course.followed;
  const Observer observer{
      .on_log =
          [&](const LogEntry& entry) {
            // Only now, as a model may yet be refused: that leaves no folder behind.
            if (entry.step == 0 && !resumed) folder.start(file.document);
            folder.log(pinn, entry);
            if (progress) progress->on_log(entry);
          },
      .should_stop =
          [&](int step) {
            if (progress) progress->on_step(step);
            return is_interrupted();
          },
      .on_note =
          [&](const std::string& note) {
            if (progress) progress->end_line();
            say("note: " + note);
          },
      .on_checkpoint =
          [&](const TrainingState& now) { folder.write_checkpoint(pinn, now, course); },
      .checkpoint_every = flags.checkpoint_every};
  defer_interrupts();
  if (resumed) {
    folder.start(file.document, resumed->table_bytes);
    observer.on_checkpoint(state);  // it may have been extended
  }
  const TrainingResult result = train(pinn, dataset, device, state, observer);
  progress.reset();

  const Solution solution(pinn.with_width(state.width), state.parameters, device);
  folder.write_results(solution, dataset, state);
  if (problem.training.seconds > 0 && result.stop_reason != StopReason::interrupted)
    folder.write_problem(as_timed(file.document, state));
  Json summary = summarise(solution, dataset, state, result);
  if (extra_figures) extra_figures(solution, dataset.reference, summary);
  folder.write_summary(summary);
  return conclude(problem, summary, folder.path(), flags);
}

int train_command(const TrainFlags& given) {
  TrainFlags flags = given;
  if (flags.resume && flags.out.empty() && is_directory(given.problem)) {
    flags.out = given.problem;
    flags.problem /= RunFolder::kProblem;
  }
  const ProblemFile file(flags.problem);
  RunFolder folder(flags.out, flags.problem.stem().string(), flags.resume);
  return train_into(folder, file, flags);
}

}  // namespace locres
