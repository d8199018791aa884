#include "physics/solution.hpp"

int main() {
  const locres::Solution wave = locres::solve(locres::parse_problem(R"json({
    "domain": {"x": [-50, 50], "t": [0, 1]}, "fields": ["u"],
    "let": {"wave": "0.8 / (2/3 + cosh(0.2*(x - 0.2*t))^2 / 3)"},
    "equations": ["u_t + 0.04*u_x + u*u_x - u^2*u_x + u_xxx"],
    "conditions": [{"at": "t = 0", "hold": "u = wave"}, {"at": "boundary", "hold": "u = wave"}]})json"));
  fmt::print("the crest's height at t = 1: {:.4f}\n", wave.predict({"u"}, {{0.2, 1}})[0]);
}
