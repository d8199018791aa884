#include "physics/language/parser.hpp"

#include "tests/support/support.hpp"

namespace locres {
namespace {

const Solution& untrained() {
  static const Prepared prepared(R"({
      "domain": {"x": [0, 4], "t": [0, 4]}, "fields": ["u"], "unknowns": {"a": {"start": 5}},
      "let": {"half": 0.5, "cube": "x^3*t", "flux": "u^2/2"}, "equations": ["u = a"],
      "training": {"precision": "f64"}})");
  static const Solution only(prepared.pinn, initial_state(prepared.pinn).parameters, cpu_device());
  return only;
}

Expression parse(const std::string& text) {
  return parse_expression(text, untrained().problem().names);
}

// At x = 2, t = 3.
Doubles value_of(const std::string& text) { return untrained().predict({text}, {{2, 3}}); }

TEST_CASE("Expressions have their usual meaning", "[parser]") {
  const auto [text, value] = GENERATE(table<std::string, double>({
      {"1 + x*t - 4/x", 5},
      {"x - t - 1", -2},
      {"12/x/t", 2},
      {"-x^2", -4},
      {"(-x)^3", -8},
      {"x^t^x", 512},
      {"x^-1", 0.5},
      {"2*-x", -4},
      {"+x", 2},
      {"1e-2*.5", 0.005},
      {"half*a", 2.5},
      {"log(exp(x))", 2},
      {"sin(pi/x) + cos(pi*x)", 2},
      {"tan(pi/x^2)", 1},
      {"sqrt(8*x)", 4},
      {"cosh(x)^2 - sinh(x)^2", 1},
      {"tanh(x)*cosh(x)/sinh(x)", 1},
      {"abs(x - t)", 1},
      {"min(x, t) + 10*max(x, t)", 32},
      {"min(1, 2) + 10*max(1, 2)", 21},
      {"step(x - 2) + 10*step(x - t)", 1},
      {"cube_xxt", 12},
      {"d(d(cube, x), t)", 12},
      {"d(a*x, x) + half_x", 5},
      {"d((x - 2)^2, x) + 1", 1},
      {"d(step(t)*x, x)", 1},
      {"flux_x/(u*u_x)", 1},
  }));
  INFO(text);
  CHECK_CLOSE(value_of(text), Doubles{value}, 1e-14);
}

TEST_CASE("A bad expression is refused with its column and cause", "[parser]") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"1/2x", "column 4: expected an operator; a product needs its '*'"},
      {"u + flx", "column 5: unknown name 'flx'; did you mean 'flux'?"},
      {"u_y", "what follows 'u_' must be coordinates"},
      {"sinn(x)", "did you mean 'sin'?"},
      {"x**2", "write a power as a^b"},
      {"(x + 1", "column 7: expected ')'"},
      {"x + 1)", "closes nothing"},
      {"x +", "expected a number, a name or '('"},
      {"", "expected a number"},
      {"x − 1", "only ASCII"},
      {"max(x)", "max takes two arguments"},
      {"d(u, a)", "'a' is not a coordinate"},
      {"u + 1/0", "this comes to inf"},
      {"1e999", "float64"},
      {"u_xxxxxxx", "up to order 6"},
      {"d(step(x)*u_x, x)", "across a jump"},
      {"d(d(abs(x - 1)*u, x), x)", R"("hold": ["u1 = u2", "k1*u1_n = k2*u2_n"])"},
      {"u_nx", "a normal has no derivative in space"},
      {"normal(t)", "no component along t"},
      {std::string(100'000, '('), "nested over 200 deep"},
  }));
  const std::string& bad = text;
  CHECK_REFUSED(parse(bad), message);
}

TEST_CASE("An equation has at most one equals sign, and limited depth", "[parser]") {
  CHECK_REFUSED(parse_equation("u = x = t", untrained().problem().names),
                "column 7: there is one '=' too many");
  std::string long_sum = "u";
  for (int i = 0; i < 100'000; ++i) long_sum += "+x";
  CHECK_REFUSED(parse(long_sum), "nested over 1000 deep");
}

TEST_CASE("Lists split at their outer commas", "[parser]") {
  CHECK(split_list("u, max(u, 0) ,u_x") == std::vector<std::string>{"u", "max(u, 0)", "u_x"});
}

}  // namespace
}  // namespace locres
