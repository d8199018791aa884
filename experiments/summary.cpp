#include "experiments/summary.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "engine/support/difference.hpp"
#include "physics/verdict.hpp"

namespace locres {
namespace {

// By StopReason: its name, and what it means.
constexpr std::array<std::pair<const char*, const char*>, 6> kStopReasons{
    {{"finished", "the steps, operations or seconds ran out"},
     {"converged", "the loss has come down to the tolerance"},
     {"noise", "what is left of the loss is the noise in the observations"},
     {"stalled", "the loss has stopped falling"},
     {"interrupted", "interrupted"},
     {"diverged", "the loss is not finite"}}};

const char* explain(const std::string& reason) {
  return std::ranges::find_if(kStopReasons, [&](auto entry) { return entry.first == reason; })
      ->second;
}

// A function is summed up by its mean over the shape, and compared with the truth there.
Json describe_unknown(const Variable& unknown, const Solution& solution) {
  const Place& interior = solution.problem().interior;
  const std::vector<Site> sites = interior.survey(unknown.axes.empty() ? 1 : 4096);
  const auto values_of = [&](const Expression& expression) {
    return Predictor(solution.pinn(), {expression}, interior, solution.parameters())(
        sites.size(), [&](std::size_t i) { return sites[i].point; });
  };
  const std::vector<double> values = unknown.axes.empty()
                                         ? std::vector{solution.unknown(unknown.name)}
                                         : values_of(unknown.expression);
  Json entry = {{unknown.axes.empty() ? "value" : "mean",
                 std::reduce(values.begin(), values.end()) / std::ssize(values)}};
  const double error = unknown.truth ? relative_difference(values, values_of(unknown.truth)) : NAN;
  if (std::isfinite(error)) entry["error_percent"] = 100 * error;
  return entry;
}

}  // namespace

Json summarise(const Solution& solution, const Dataset& dataset, const TrainingState& state,
               const TrainingResult& result) {
  const LogEntry& last = result.last;
  Json errors = Json::object(), max_errors = errors, unknowns = errors, terms = errors;
  for (const Score& score : last.scores) {
    errors[score.name] = score.relative_l2;
    max_errors[score.name] = score.max;
  }
  for (const Variable& variable : solution.problem().variables) {
    if (variable.kind != Variable::field)
      unknowns[variable.name] = describe_unknown(variable, solution);
  }
  Verdict verdict = judge(solution, dataset);
  StopReason reason = result.stop_reason;
  // Neither may read as a success if the other does not.
  if (reason == StopReason::converged && !verdict.has_converged) reason = StopReason::stalled;
  if (reason == StopReason::diverged)
    verdict = {verdict.fresh_residual, false, false, "the loss is not finite: " + result.fault};
  const bool is_a_fit = verdict.do_laws_hold && result.stop_reason < StopReason::interrupted;
  const std::vector<Quantity> numbers = solution.problem().of_kind(Variable::unknown_number);
  for (int i = 0;
       const double error : is_a_fit ? unknown_errors(solution, dataset, state) : Vector{})
    unknowns[numbers[i++].name]["standard_error"] = error;

  for (int i = 0; const std::string& term : solution.pinn().terms())
    terms[term] = last.loss.terms[i++];
  const Tensor& parameters = solution.parameters();
  return {{"format", kFormatVersion},
          {"errors", errors},
          {"max_errors", max_errors},
          {"unknowns", unknowns},
          {"loss", last.loss.total},
          {"terms", terms},
          {"fresh_residual", verdict.fresh_residual},
          {"converged", verdict.has_converged},
          {"verdict", verdict.words},
          {"width", state.width},
          {"parameters", parameters.shape().columns},
          {"steps", last.step},
          {"seconds", state.seconds},
          {"processor_seconds", state.processor_seconds},
          {"ms_per_step", 1000 * state.seconds / std::max(state.step, 1)},
          {"rar_seconds", state.refinement_seconds},
          {"device", parameters.device()->name()},
          {"hardware", parameters.device()->description()},
          {"precision", name_of(parameters.precision())},
          {"stop_reason", kStopReasons.at(static_cast<std::size_t>(reason)).first},
          {"units", dataset.units},
          {"notes", dataset.notes}};
}

std::string in_words(const Json& summary) {
  const auto number = [](const Json& json) { return json.is_null() ? NAN : json.get<double>(); };
  const auto entries = [&](const char* key) {
    static const Json none = Json::object();
    return (summary.contains(key) ? summary[key] : none).items();
  };
  std::string text =
      fmt::format("stopped after {} steps in {:.1f} s: {}\n", summary["steps"].get<int>(),
                  number(summary["seconds"]), explain(summary["stop_reason"].get<std::string>()));
  for (const auto& [name, error] : entries("errors")) {
    text += fmt::format("{}: relative L2 error {:.2e}, largest error {:.2e}\n", name, number(error),
                        number(summary["max_errors"][name]));
  }
  for (const auto& [name, error] : entries("errors_first_frame")) {
    text += fmt::format("{} in the first frame: relative L2 error {:.2e}\n", name, number(error));
  }
  for (const auto& [name, entry] : entries("unknowns")) {
    text += entry.contains("value") ? fmt::format("{} = {:.6g}", name, number(entry["value"]))
                                    : fmt::format("{}: mean {:.6g}", name, number(entry["mean"]));
    if (entry.contains("standard_error"))
      text += fmt::format(" ± {:.2g}", number(entry["standard_error"]));
    if (entry.contains("error_percent")) {
      text += fmt::format(", off by {:.3g}%", number(entry["error_percent"]));
    }
    text += '\n';
  }
  for (const auto& [name, error] : entries("errors_percent")) {
    text += fmt::format("{}: off by {:.3g}%\n", name, number(error));
  }
  return text + summary["verdict"].get<std::string>() + '\n';
}

}  // namespace locres
