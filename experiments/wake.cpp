// Solves for the flow behind a wind turbine: problems/wake.json, on a synthetic wake or on a file.
#include "engine/support/difference.hpp"
#include "experiments/commands.hpp"
#include "experiments/problems.hpp"

namespace locres {
namespace {

// The file gives the domain, the first frame, the four sides and the reference.
void take_from_file(Json& problem, const Path& file) {
  const std::vector<Wanted> axes{{"x"}, {"y"}, {"t"}};
  const Records records = read_records({file, {}, '\0', {}}, axes, {{"u"}, {"v"}});
  const Json source = {{"file", file.string()}, {"only", Json::array({"u", "v"})}};
  problem.erase("conditions");
  for (const char* synthetic : {"yaw", "tau", "s", "w2", "deficit", "true_u", "true_v"}) {
    problem["let"].erase(synthetic);
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::string& name = axes[i].name;
    const auto [lower, upper] = std::ranges::minmax(records.coordinates[i].values);
    if (lower == upper) throw InputError("{}: every row has {} = {}", file.string(), name, lower);
    problem["domain"][name] = {lower, upper};
    for (const double end : name == "t" ? std::vector{lower} : std::vector{lower, upper}) {
      problem["data"].push_back(source);
      problem["data"].back().update({{"at", fmt::format("{} = {}", name, end)}, {"points", 1000}});
    }
  }
  problem["reference"] = source;
}

// Per unit density. Nothing observes it, so it is found only up to a function of time.
void add_pressure(Json& problem) {
  problem["fields"].push_back("p");
  for (const auto& [force, slope] : {std::pair("force_x", " + p_x"), {"force_y", " + p_y"}}) {
    problem["let"][force] = problem["let"][force].get<std::string>() + slope;
  }
}

// The paper scores the speed U too, and only the first frame, on which it also trains.
void add_wake_errors(const Solution& solution, const Samples& reference, Json& summary) {
  const std::vector<std::string> names{"u", "v", "U"};
  if (reference.quantities.size() != 2) return;
  std::vector<Point> points;
  for (int i = 0; i < reference.count(); ++i) points.push_back(reference.point(i));
  const std::vector<double> predicted = solution.predict(names, points);
  const double start = solution.problem().domain.sides[2].lower;

  for (std::size_t q = 0; q < names.size(); ++q) {
    std::vector<double> found, expected, found_first, expected_first;
    double largest = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double value =
          q < 2 ? reference.value(i, q) : std::hypot(reference.value(i, 0), reference.value(i, 1));
      if (std::isnan(value)) continue;
      found.push_back(predicted[i * names.size() + q]);
      expected.push_back(value);
      largest = std::max(largest, std::abs(found.back() - value));
      if (points[i][2] != start) continue;
      found_first.push_back(found.back());
      expected_first.push_back(value);
    }
    summary["errors_first_frame"][names[q]] = relative_difference(found_first, expected_first);
    if (q < 2) continue;
    summary["errors"]["U"] = relative_difference(found, expected);
    summary["max_errors"]["U"] = largest;
  }
}

int wake(const ExperimentFlags& flags) {
  ProblemFile file("wake.json", kWakeProblem);
  RunFolder folder(flags.out, "wake", flags.resume);
  if (flags.data.empty()) {
    tell(flags, "data: a synthetic wake, which tests the code and not turbulence");
  } else {
    take_from_file(file.document, flags.data);
  }
  if (!flags.data.empty() && flags.recipe == "fast") {
    // A file is a slice of a flow in three dimensions, so mass leaves and enters it.
    Json& continuity = file.document["equations"][2];
    continuity = {{"hold", continuity}, {"weight", 0.01}};
  }
  if (flags.variant) add_pressure(file.document);
  apply_experiment_flags(file.document, flags, 8);
  return train_into(folder, file, flags, add_wake_errors);
}

}  // namespace
}  // namespace locres

int main(int argc, char** argv) {
  return locres::run_experiment(
      argc, argv,
      {"wake",
       "Solves for the flow behind a wind turbine, from its first frame and its four sides.",
       "A table of x, y, t, u and v (default: a synthetic wake)", locres::wake, "--pressure",
       "Use the full Navier-Stokes equations, with a pressure field"});
}
