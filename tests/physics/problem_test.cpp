#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"

namespace locres {
namespace {

Json heat() {
  return Json::parse(R"json({
      "domain": {"x": [0, 1], "t": [0, 1]}, "fields": ["u"], "equations": ["u_t = u_xx"],
      "conditions": [{"at": "t = 0", "hold": "u = sin(pi*x)"}, {"at": "boundary", "hold": "u = 0"}]})json");
}

Problem heat_with(const std::string& patch) {
  Json document = heat();
  document.merge_patch(Json::parse(patch));
  return read_problem(document, "heat.json");
}

TEST_CASE("Reading fills in every default, and reading again changes nothing", "[problem]") {
  Json document = heat();
  read_problem(document, "heat.json");
  CHECK(document["model"]["kind"] == "locres");
  CHECK(document["training"]["stages"][0]["optimiser"] == "adam");
  CHECK(document["conditions"][1]["weight"] == 1);
  Json again = document;
  read_problem(again, "heat.json");
  CHECK(again == document);
}

TEST_CASE("Coordinates keep their order, and numbers may be expressions", "[problem]") {
  const Problem problem = problem_from(
      "\xEF\xBB\xBF"
      R"({  // a comment
      "domain": {"z": [0, "2*L"], "a": ["-pi", 0]}, "let": {"L": 3}, "fields": "u", "equations": "u_zz",
      "training": {"points": "10^3"}})");
  CHECK(problem.domain.names == std::vector<std::string>{"z", "a"});
  CHECK(problem.domain.sides[0].upper == 6);
  CHECK(problem.training.points == 1000);
}

TEST_CASE("A bad problem is refused with the file, the place and the cause", "[problem]") {
  const auto [patch, message] = GENERATE(table<std::string, std::string>({
      {R"({"equatons": []})", "heat.json: unknown key 'equatons'; did you mean 'equations'?"},
      {R"({"training": {"stages": [{"rat": 1}]}})", "training.stages[0]: unknown key 'rat'"},
      {R"({"equations": null})", "equations: this key is required"},
      {R"({"equations": ["u_t = nu*u_xx"]})",
       "heat.json: equations[0]: column 7: unknown name 'nu'"},
      {R"({"equations": ["x = t"]})", "no field or unknown"},
      {R"({"model": 3})", "model: expected an object"},
      {R"({"model": {"kind": "resnt"}})",
       "model.kind: unknown choice 'resnt'; did you mean 'resnet'?"},
      {R"({"model": {"width": 2.5}})",
       "model.width: expected a whole number from 1 to 1024, not 2.5"},
      {R"({"model": {"sigma": "x"}})", "model.sigma: expected a constant"},
      {R"({"domain": {"x": [1, 0]}})", "domain.x: expected [lower, upper]"},
      {R"({"fields": ["u", "x"]})", "fields[1]: the name 'x' is already taken"},
      {R"({"fields": ["u", "v"]})", "'v' is in no equation"},
      {R"({"fields": ["u", "=v"]})", "is not a name"},
      {R"({"let": {"u_t": 1}})", "'u_t' can be read as a name of its own or as d(u, t)"},
      {R"({"let": {"k_t": 1, "k": 2}})", "'k_t' can be read as"},
      {R"({"domain": {"xx": [0, 1]}})", "'u_xx' can be read as d(d(u, x), x) or as d(u, xx)"},
      {R"({"unknowns": {"a": {}}})", "unknowns.a: this is in no equation"},
      {R"({"unknowns": {"a": {"start": 0, "positive": true}}})",
       "unknowns.a.start: this must be above zero"},
      {R"({"conditions": [{"at": "x = 2", "hold": "u"}]})",
       "conditions[0].at: x = 2 is outside the domain"},
      {R"({"conditions": [{"at": "x = 0, x = 1", "hold": "u"}]})", "x is given twice"},
      {R"({"conditions": [{"at": "edge", "hold": "u"}]})", R"(expected "boundary")"},
      {R"({"reference": {"exact": {"u": "u"}}})", "cannot use fields"},
      {R"({"training": {"points": 0}})", "training.points: expected a whole number from 1"},
      {R"({"training": {"stages": []}})", "the list is empty"},
  }));
  const std::string& bad = patch;
  CHECK_REFUSED(heat_with(bad), message);
}

TEST_CASE("Broken JSON is refused", "[problem]") {
  CHECK_REFUSED(problem_from("{\n\"fields\": [\"u\",]}"), "test.json: parse error at line 2");
  CHECK_REFUSED(problem_from(R"({"model": {"width": 1, "width": 2}})"),
                R"(the key "width" appears twice)");
  CHECK_REFUSED(problem_from("[]"), "expected an object");
  CHECK_REFUSED(problem_from(std::string(100'000, '[')), "nested over");
}

TEST_CASE("Conditions get points on their faces, and their own terms", "[problem]") {
  const Pinn pinn(heat_with(R"({"conditions": [{"at": "boundary", "hold": "u = t", "points": 10},
                                               {"at": "x = 0.5, t = 0", "hold": "u = 3"}]})"));
  CHECK(pinn.terms() == std::vector<std::string>{"residual", "initial", "boundary"});
  const Dataset dataset = make_dataset(pinn, cpu_device());
  const PointSet& sides = dataset.sets.at(1);
  REQUIRE(sides.count() == 10);
  for (std::size_t i = 0; i < 10; ++i) {
    const double* row = &sides.rows[i * sides.columns];  // x, t, target, weight
    CHECK(row[0] == static_cast<double>(i % 2));
    CHECK(row[2] == row[1]);
  }
  CHECK(dataset.sets.at(2).rows == Doubles{0.5, 0, 3, 1});
  CHECK(dataset.sets.at(2).terms == std::vector{1});

  CHECK_REFUSED(
      make_dataset(Pinn(heat_with(R"({"conditions": [{"at": "x = 0", "hold": "u = 1/x"}]})")),
                   cpu_device()),
      R"(the condition at "x = 0" is not a finite number at (0, )");
}

TEST_CASE("Noise is a share of the clean values' deviation", "[problem]") {
  const Pinn pinn(heat_with(
      R"({"conditions": [{"at": "t = 0", "hold": "u = 12*x", "points": 20000, "noise": 0.1}]})"));
  const PointSet set = make_dataset(pinn, cpu_device()).sets.at(1);
  double squares = 0;
  for (std::size_t i = 0; i < set.rows.size(); i += set.columns)
    squares += std::pow(set.rows[i + 2] - 12 * set.rows[i], 2);
  CHECK_CLOSE(Doubles{std::sqrt(squares / set.count())}, Doubles{0.1 * std::sqrt(12)}, 0.02);
}

}  // namespace
}  // namespace locres
