// The C++ interface by example: a network of our own, which runs on the fused path without any
// backward code, finds a spring's stiffness.
#include "model/layers.hpp"
#include "physics/solution.hpp"

using namespace locres;

namespace {

// Sine features, and a gate that blends two views of them.
Layers gated_sines(Parameters& parameters, int inputs, int outputs) {
  const Linear features(parameters, "features", inputs, 24), gate(parameters, "gate", 24, 24);
  const Linear view(parameters, "view", 24, 24), output(parameters, "output", 24, outputs);
  return [=](const std::vector<Var>& x, const Weights& w) {
    const Var h = sin(3 * features(w, concat(x)));
    return output(w, h + tanh(gate(w, h)) * view(w, h));
  };
}

}  // namespace

int main() {
  Problem problem = parse_problem(R"json({
    "domain": {"t": [0, 1]},
    "fields": ["u"],
    "unknowns": {"k": {"start": 2, "positive": true}},
    "equations": ["u_tt + k*u = 0"],
    "conditions": [{"at": "t = 0", "hold": ["u = 1", "u_t = 0"]}, {"at": "t = 1", "hold": "u = cos(2)"}],
    "training": {"points": 100, "stages": [{"steps": 4000}]}
  })json");
  problem.architecture = gated_sines;

  const Solution spring = solve(problem);
  const std::vector<double> state = spring.predict({"u", "u_t"}, {{0.5}});
  fmt::print("k = {:.2f}; at t = 0.5, u = {:.2f} and u_t = {:.2f}\n", spring.unknown("k"), state[0],
             state[1]);
}
