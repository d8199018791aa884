#include "experiments/trained_run.hpp"

#include "experiments/json_files.hpp"
#include "experiments/run_folder.hpp"
#include "experiments/setup.hpp"
#include "physics/language/parser.hpp"

namespace locres {

Solution load_run(const QueryFlags& flags) {
  ProblemFile file(flags.run / RunFolder::kProblem);
  const WeightsFile weights = newest_weights(flags.run);
  const Json summary = read_if_whole(flags.run / RunFolder::kSummary);
  if (summary.is_object() && !summary.value("converged", true))
    tell(flags, "note: this run ended with: " + summary.value("verdict", ""));
  Problem problem = read_problem(file.document, file.path, &weights);
  if (!flags.precision.empty()) {
    problem.training.stages.back().precision =
        flags.precision == "f32" ? Precision::f32 : Precision::f64;
  }
  return {std::move(problem), weights, choose_device(flags)};
}

std::vector<Quantity> read_what(const std::string& what, const Problem& problem) {
  if (what.empty()) return problem.of_kind(Variable::field);
  std::vector<Quantity> quantities;
  blame("--what", [&] {
    for (const std::string& text : split_list(what)) {
      quantities.push_back({text, parse_expression(text, problem.names)});
    }
  });
  return quantities;
}

}  // namespace locres
