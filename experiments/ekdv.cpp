// Solves the extended KdV equation: problems/ekdv.json, with the wave's height and speed measured.
#include "experiments/commands.hpp"
#include "experiments/problems.hpp"
#include "physics/parser.hpp"

namespace locres {
namespace {

struct Crest {
  double x = 0;
  double height = 0;
};

// The highest point of a grid, then Newton's method on u_x = 0.
Crest find_crest(const Pinn& pinn, const Tensor& parameters, const Expression& u, double t) {
  const Interval side = pinn.problem().domain.sides[0];
  const auto along_x = [](const Expression& e) {
    return make_expression({.kind = ExpressionNode::derivative, .a = e});
  };
  constexpr int samples = 1000;
  std::vector<double> line;
  for (int i = 0; i <= samples; ++i)
    line.insert(line.end(), {std::lerp(side.lower, side.upper, 1.0 * i / samples), t});
  const std::vector<double> heights = pinn.evaluate({u}, line, parameters);
  Crest crest{line[2 * (std::ranges::max_element(heights) - heights.begin())]};

  const double spacing = (side.upper - side.lower) / samples;
  for (int i = 0; i < 4; ++i) {
    const auto jet =
        pinn.evaluate({u, along_x(u), along_x(along_x(u))}, std::vector{crest.x, t}, parameters);
    crest = {crest.x - std::clamp(jet[1] / jet[2], -spacing, spacing), jet[0]};
  }
  return crest;
}

// The height at the final time, and the mean speed until then, against those of the exact wave.
std::map<std::string, double> wave_errors(const Pinn& pinn, const Tensor& parameters) {
  const Interval time = pinn.problem().domain.sides[1];
  const auto measure = [&](const char* name) {
    const Expression u = parse_expression(name, pinn.problem().names);
    const Crest first = find_crest(pinn, parameters, u, time.lower);
    const Crest last = find_crest(pinn, parameters, u, time.upper);
    return std::pair(last.height, (last.x - first.x) / (time.upper - time.lower));
  };
  const auto [height, speed] = measure("u");
  const auto [true_height, true_speed] = measure("wave");
  return {{"peak_height", 100 * std::abs(height / true_height - 1)},
          {"speed", 100 * std::abs(speed / true_speed - 1)}};
}

int ekdv(const ExperimentFlags& flags) {
  ProblemFile file("ekdv.json", kEkdvProblem);
  RunFolder folder(flags.out, "ekdv");
  if (!flags.data.empty()) file.document["data"].push_back(observations_in(flags.data));
  apply_experiment_flags(file.document, flags, 7);
  return train_into(folder, file, flags, wave_errors);
}

}  // namespace
}  // namespace locres

int main(int argc, char** argv) {
  return locres::run_experiment(argc, argv, "Solves the extended KdV equation for a solitary wave.",
                                locres::ekdv);
}
