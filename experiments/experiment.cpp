// What the paper's experiment programs share.
#include "experiments/commands.hpp"

namespace locres {

Json observations_in(const Path& file) {
  Json source = {{"file", file.string()}, {"columns", Json::object()}};
  const std::vector<std::string> present =
      names_present({file, {}, '\0', {}}, {"x", "t", "tt", "u", "usol", "uu"});
  const auto has = [&](const char* name) { return std::ranges::count(present, name) > 0; };
  // The names in Raissi's files.
  for (const auto& [ours, theirs] : {std::pair("u", "usol"), {"u", "uu"}, {"t", "tt"}}) {
    if (!has(ours) && has(theirs)) source["columns"][ours] = theirs;
  }
  return source;
}

void apply_experiment_flags(Json& problem, const ExperimentFlags& flags, int pinn_layers) {
  if (flags.recipe == "fast") {
    for (const char* key : {"scaling", "model", "training"}) problem.erase(key);
  } else if (flags.model == "pinn" || flags.model == "rbf") {
    problem["model"]["width"] = 30;
    problem["model"]["layers"] = flags.model == "pinn" ? pinn_layers : 9;
  }
  for (const char* key : {"conditions", "data"}) {
    if (!flags.noise || !problem.contains(key)) continue;
    for (Json& entry : problem[key]) entry["noise"] = *flags.noise;
  }
}

}  // namespace locres
