#include <csignal>

#include "experiments/commands.hpp"
#include "experiments/progress.hpp"
#include "model/weights_file.hpp"

namespace locres {
namespace {

constexpr int kInterrupted = 130;

volatile std::sig_atomic_t stop_requested = 0;

// The run ends after its current step, and is saved. A closed terminal or pipe must not lose it.
void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(signal, [](int) { stop_requested = 1; });
    if (before == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
  }
  std::signal(SIGPIPE, SIG_IGN);
}

const char* name_of(StopReason reason) {
  if (reason == StopReason::finished) return "finished";
  return reason == StopReason::interrupted ? "interrupted" : "diverged";
}

Json summarise(const Pinn& pinn, const TrainingResult& result, const Tensor& parameters) {
  const LogEntry& last = result.last;
  Json errors = Json::object(), max_errors = errors, unknowns = errors, terms = errors;
  for (const Score& score : last.scores) {
    errors[score.name] = score.relative_l2;
    max_errors[score.name] = score.max;
  }
  for (const Unknown& unknown : pinn.problem().unknowns) {
    const double value = last.unknowns[unknowns.size()];
    Json& entry = unknowns[unknown.name] = {{"value", value}};
    if (unknown.truth && *unknown.truth != 0)
      entry["error_percent"] = 100 * std::abs(value / *unknown.truth - 1);
  }
  for (const std::string& term : pinn.terms()) terms[term] = last.loss.terms[pinn.term(term)];
  return {{"format", kFormatVersion},
          {"errors", errors},
          {"max_errors", max_errors},
          {"unknowns", unknowns},
          {"loss", last.loss.total},
          {"terms", terms},
          {"steps", last.step},
          {"seconds", result.seconds},
          {"ms_per_step", 1000 * result.seconds / std::max(result.steps_run, 1)},
          {"rar_seconds", result.refinement_seconds},
          {"device", parameters.device()->name()},
          {"hardware", parameters.device()->description()},
          {"precision", name_of(parameters.precision())},
          {"stop_reason", name_of(result.stop_reason)}};
}

void print_results(const Json& summary, const Path& folder) {
  const auto number = [](const Json& json) { return json.get<double>(); };
  fmt::print("{} after {} steps in {:.1f} s\n", summary["stop_reason"].get<std::string>(),
             summary["steps"].get<int>(), number(summary["seconds"]));
  for (const auto& error : summary["errors"].items()) {
    fmt::print("{}: relative L2 error {:.2e}, largest error {:.2e}\n", error.key(),
               number(error.value()), number(summary["max_errors"][error.key()]));
  }
  for (const auto& unknown : summary["unknowns"].items()) {
    const Json& entry = unknown.value();
    fmt::print("{} = {:.6g}{}\n", unknown.key(), number(entry["value"]),
               entry.contains("error_percent")
                   ? fmt::format(", off by {:.3g}%", number(entry["error_percent"]))
                   : "");
  }
  const Json extra = summary.value("errors_percent", Json::object());
  for (const auto& error : extra.items())
    fmt::print("{}: off by {:.3g}%\n", error.key(), number(error.value()));
  fmt::print("saved in {}\n", folder.string());
}

}  // namespace

int train_into(RunFolder& folder, ProblemFile file, const TrainFlags& flags,
               const ExtraErrors& extra_errors) {
  const Pinn pinn(configure(file, flags));
  const Device device = choose_device(flags);
  const Dataset dataset = make_dataset(pinn, device);
  tell(flags, fmt::format("model: {}, {} parameters", pinn.problem().model.kind,
                          pinn.model().parameters.size()));
  for (const PointSet& set : dataset.sets) {
    if (set.count() > 0) tell(flags, fmt::format("points: {} {}", set.count(), set.label));
  }
  for (const std::string& note : dataset.notes) fmt::print(stderr, "note: {}\n", note);

  std::optional<Progress> progress;
  if (!flags.quiet) progress.emplace(pinn);
  const auto on_log = [&](const LogEntry& entry) {
    if (entry.step == 0) folder.start(file.document);
    folder.log(pinn, entry);
    if (progress) progress->on_log(entry);
  };
  const auto should_stop = [&](int step) {
    if (progress) progress->on_step(step);
    return stop_requested != 0;
  };
  catch_interrupts();
  TrainingState state = initial_state(pinn);
  const TrainingResult result = train(pinn, dataset, device, state, {on_log, should_stop});
  progress.reset();

  const Tensor parameters =
      pinn.upload(state.parameters, device, pinn.problem().training.stages.back().precision);
  folder.write_results(pinn, dataset, state, parameters);
  Json summary = summarise(pinn, result, parameters);
  if (extra_errors) summary["errors_percent"] = extra_errors(pinn, parameters);
  folder.write_summary(summary);

  if (result.stop_reason == StopReason::diverged) {
    throw std::runtime_error(
        fmt::format("the loss is not finite after {} steps. Look for a division by zero, or a root "
                    "or logarithm of a "
                    "negative number, or lower the rate. {} holds the run as it was at step {}",
                    result.steps_run, folder.path().string(), state.step));
  }
  print_results(summary, folder.path());
  return result.stop_reason == StopReason::interrupted ? kInterrupted : 0;
}

int train_command(const TrainFlags& flags) {
  const ProblemFile file(flags.problem);
  RunFolder folder(flags.out, flags.problem.stem().string());
  return train_into(folder, file, flags);
}

}  // namespace locres
