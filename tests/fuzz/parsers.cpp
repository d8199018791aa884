#include "tests/fuzz/parsers.hpp"

#include "engine/support/temporary_folder.hpp"
#include "physics/language/parser.hpp"
#include "physics/problem/formula_text.hpp"
#include "physics/solution.hpp"

namespace locres {
namespace {

void feed_expression(std::string_view bytes) {
  static const Problem problem = parse_problem(R"json({
      "domain": {"x": [0, 1], "y": [0, 1], "t": [0, 1]}, "fields": ["u", "v"],
      "unknowns": {"a": {}, "k": {"of": ["x"]}}, "let": {"nu": 0.1, "flux": "u^2/2"},
      "equations": ["u_t = a*k*v"]})json");
  const Expression residual = parse_equation(std::string(bytes), problem.names).residual();
  formula_text(residual, problem);
  if (Calculator::accepts(residual)) Calculator{residual}(Point{0.25, 0.5, 0.75});
}

void feed_data_file(const char* name, std::string_view bytes) {
  static const TemporaryFolder folder;
  remove(folder / name);
  append_to_file(folder / name, bytes);
  const Records records = read_records({folder / name, {}, '\0', {}}, {{"x"}, {"t"}}, {{"u"}});
  if (records.count != records.quantities.at(0).values.size() ||
      !std::isfinite(records.coordinates.at(1)[records.count - 1])) {
    throw std::logic_error("the records are not whole");
  }
}

void feed_weights(std::string_view bytes) {
  const std::string saved = WeightsFile("weights", bytes).bytes();
  try {
    if (WeightsFile("again", saved).bytes() == saved) return;
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
  throw std::logic_error("the weights change on being saved");
}

}  // namespace

void feed_parser(const std::string& parser, std::string_view bytes) {
  if (parser == "expression") return feed_expression(bytes);
  if (parser == "problem") return static_cast<void>(parse_problem(std::string(bytes), "/none/p"));
  if (parser == "table") return feed_data_file("data.csv", bytes);
  if (parser == "weights") return feed_weights(bytes);
  if (parser != "array") throw std::invalid_argument("there is no parser " + parser);
  if (bytes.find("HDF\r\n") != std::string_view::npos) return;  // that parser is not ours
  if (bytes.starts_with("PK")) return feed_data_file("data.npz", bytes);
  feed_data_file(bytes.starts_with("\x93") ? "data.npy" : "data.mat", bytes);
}

}  // namespace locres
