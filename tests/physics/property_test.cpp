// Random problems, on the fused path against the tape.
#include <fmt/ranges.h>

#include "tests/support/oracle.hpp"

namespace locres {
namespace {

class ProblemMaker {
 public:
  explicit ProblemMaker(int seed) : seed_(seed), random_(seed, "problem") {
    axes_.resize(1 + random_.below(3));
    fields_.resize(1 + random_.below(2));
  }

  std::string make() {
    std::vector<std::string> sides, equations;
    for (const std::string& axis : axes_) {
      const double lower = random_.uniform(-2, 1);
      sides.push_back(
          fmt::format(R"("{}": [{}, {}])", axis, lower, lower + random_.uniform(1.5, 3)));
    }
    const std::string shared_operator = linear_operator();
    for (const std::string& field : fields_) {
      // The same operator on every field can travel as one stream; different ones cannot.
      const std::string linear = random_.below(3) > 0 ? shared_operator : linear_operator();
      equations.push_back(fmt::format(fmt::runtime(linear), field) + " + " + nonlinear_term() +
                          " = a*k");
    }
    const std::string model = fmt::format(
        R"({{"kind": "{}", "width": {}, "blocks": {}, "layers": {}, "centres": {}, "sigma": 0.8, "skip": {}, "input_activation": "{}"}})",
        pick({"locres", "resnet", "rbf", "pinn"}), 1 + random_.below(40), random_.below(3),
        1 + random_.below(3), 2 + random_.below(10), pick({"1", "1", "2", "0.5", "0"}),
        pick({"tanh", "silu"}));
    return fmt::format(
        R"json({{"domain": {{{}}}, "fields": ["{}"], "equations": ["{}"], "model": {},
             "unknowns": {{"a": {{"start": 0.7}}, "k": {{"start": 0.4, "positive": true}}}},
             "conditions": [{{"at": "boundary", "hold": "{} + a*u = cos(x)", "points": {}, "weight": 2}}],
             "training": {{"seed": {}, "points": {}}}}})json",
        fmt::join(sides, ", "), fmt::join(fields_, R"(", ")"), fmt::join(equations, R"(", ")"),
        model, derivative("u", 1), 6 + random_.below(8), seed_, 1 + random_.below(30));
  }

 private:
  std::string pick(const std::vector<std::string>& choices) {
    return choices[random_.below(static_cast<int>(choices.size()))];
  }

  std::string derivative(const std::string& of, int most) {
    std::string name = of + "_";
    for (int order = 1 + random_.below(most); order > 0; --order) name += pick(axes_);
    return name;
  }

  std::string linear_operator() {
    std::string sum = derivative("{0}", 4);
    for (int i = random_.below(3); i > 0; --i) {
      sum += " - " + pick({"0.3", "a", "k", "a^2/k", "sin(x)"}) + "*" + derivative("{0}", 3);
    }
    return sum;
  }

  std::string nonlinear_term() {
    const std::string form =
        pick({"{0}*{1}", "d({0}^3, x)", "tanh({1})*exp(a*x)", "sqrt(1 + {1}^2)", "max({0}, {1})",
              "abs({1})/(2 + {0}^2)", "step({1})", "(2 + cos({0}))^k", "x"});
    return fmt::format(fmt::runtime(form), pick(fields_), derivative(pick(fields_), 2));
  }

  int seed_;
  Random random_;
  std::vector<std::string> axes_{"x", "t", "y"}, fields_{"u", "v"};
};

TEST_CASE("Random problems agree with the tape", "[property]") {
  const std::string text = ProblemMaker(GENERATE(range(0, 48))).make();
  INFO(text);
  on_every_device(agrees_with_tape(case_for(Prepared(text))));
}

Prepared burgers(int points, int width) {
  return Prepared(fmt::format(
      R"({{"domain": {{"x": [-1, 1], "t": [0, 1]}}, "fields": ["u"], "unknowns": {{"nu": {{"start": 0.3}}}},
           "equations": ["u_t + u*u_x = nu*u_xx"], "training": {{"points": {}}},
           "model": {{"width": {}, "blocks": 1, "centres": 8}}}})",
      points, width));
}

// One CPU thread takes this network 96 points at a time, and the emulated card fewer.
TEST_CASE("Every count of points agrees with the tape, across the edges of tiles", "[property]") {
  const int points = GENERATE(range(1, 100));
  INFO(points << " points");
  const auto check = agrees_with_tape(case_for(burgers(points, 9)));
  check(cpu_device());
  check(emulated_device({.multiprocessors = 1}));
}

TEST_CASE("Widths around the vector and register-block sizes agree with the tape", "[property]") {
  const int width = GENERATE(7, 8, 15, 16, 17, 24, 33, 48, 64, 65, 80, 128, 131);
  INFO("width " << width);
  on_every_device(agrees_with_tape(case_for(burgers(14, width))));
}

TEST_CASE("A width of 512 agrees with the tape, in shared memory and in scratch", "[property]") {
  const auto check = agrees_with_tape(case_for(burgers(5, 512)));
  check(cpu_device());
  check(emulated_device({.shared_bytes = 227 << 10}));
  check(emulated_device({.shared_bytes = 16 << 10}));
}

TEST_CASE("Sixth derivatives agree with the tape", "[property]") {
  on_every_device(agrees_with_tape(case_for(Prepared(R"({
      "domain": {"x": [0, 2], "y": [0, 3]}, "fields": ["u"], "equations": ["u_xxxxxx*u_xyy + u"],
      "model": {"width": 5, "blocks": 1, "centres": 3, "sigma": 1, "input_activation": "silu"},
      "training": {"points": 3}})"))));
}

TEST_CASE("Fourth derivatives across a picometre do not overflow float32", "[property]") {
  on_every_device(agrees_with_tape(case_for(Prepared(R"json({
      "domain": {"x": [0, 1e-12]}, "fields": ["u"], "equations": ["u_xxxx = 1"],
      "training": {"points": 20}})json"))));
}

TEST_CASE("A short span at a large offset loses nothing in float32", "[property]") {
  on_every_device(agrees_with_tape(case_for(Prepared(R"json({
      "domain": {"t": [1e7, 10000001]}, "fields": ["u"], "equations": ["u_t = sin(t - 1e7)"],
      "training": {"points": 20}})json"))));
}

}  // namespace
}  // namespace locres
