#include "physics/problem.hpp"

#include <algorithm>
#include <set>

#include "physics/parser.hpp"

namespace locres {
namespace {

constexpr int kMaxCoordinates = 6;
constexpr double kLargest = 1e30;

// One string stands for a list of one.
std::vector<Setting> one_or_more(const Setting& setting) {
  if (setting.is_text()) return {setting};
  std::vector<Setting> items = setting.items();
  if (items.empty()) setting.fail(setting.exists() ? "the list is empty" : "this key is required");
  return items;
}

class ProblemReader {
 public:
  ProblemReader(Json& document, const Path& file) : root_(document, file, problem_.names) {
    problem_.file = file;
  }

  Problem read() && {
    root_.allow({"domain", "fields", "let", "unknowns", "equations", "conditions", "data",
                 "reference", "model", "training"});
    declare_names();
    for (const std::string& name : problem_.domain.names) read_side(root_["domain"][name]);
    for (Unknown& unknown : problem_.unknowns)
      read_unknown(root_["unknowns"][unknown.name], unknown);
    for (const Setting& equation : one_or_more(root_["equations"])) {
      problem_.equations.push_back(read_equation(equation).residual());
    }
    for (const Setting& condition : root_["conditions"].items()) read_condition(condition);
    for (const Setting& data : root_["data"].items()) read_data(data);
    if (root_["reference"].exists()) read_reference(root_["reference"]);
    read_model(root_["model"]);

    const bool collocated = std::ranges::any_of(problem_.data, &Data::collocate);
    problem_.training = read_training(root_["training"], collocated);
    require_all_used();
    return std::move(problem_);
  }

 private:
  void declare_names() {
    Names& names = problem_.names;
    const Setting domain = root_["domain"];
    problem_.domain.names = domain.keys();
    if (domain.keys().empty() || domain.keys().size() > kMaxCoordinates) {
      domain.fail(
          fmt::format("give from 1 to {} coordinates, as in \"x\": [0, 1]", kMaxCoordinates));
    }
    for (const std::string& name : domain.keys()) domain.blame([&] { names.add_coordinate(name); });
    for (const Setting& field : one_or_more(root_["fields"])) {
      const std::string name = field.text();
      field.blame([&] { names.add_field(name); });
      problem_.fields.push_back({name, names.find(name)});
    }
    for (const std::string& name : root_["unknowns"].keys()) {
      root_["unknowns"].blame([&] { names.add_unknown(name); });
      problem_.unknowns.emplace_back().name = name;
    }
    for (const std::string& name : root_["let"].keys()) {
      const Expression expression = root_["let"][name].expression();
      root_["let"].blame([&] { names.add_let(name, expression); });
    }
  }

  void read_side(const Setting& side) {
    const std::vector<Setting> ends = side.items();
    if (ends.size() != 2 || ends[0].number() >= ends[1].number()) {
      side.fail("expected [lower, upper], with lower below upper");
    }
    problem_.domain.sides.push_back({ends[0].number(), ends[1].number()});
  }

  static void read_unknown(const Setting& setting, Unknown& unknown) {
    setting.allow({"start", "positive", "truth"});
    setting["positive"].read(unknown.positive);
    unknown.start = unknown.positive ? 1 : 0;
    setting["start"].read(unknown.start, -kLargest, kLargest);
    if (unknown.positive && unknown.start <= 0) setting["start"].fail("this must be above zero");
    if (setting["truth"].exists()) unknown.truth = setting["truth"].number();
  }

  Equation read_equation(const Setting& setting) {
    const std::string text = setting.text();
    Equation equation = setting.blame([&] { return parse_equation(text, problem_.names); });
    const Expression residual = setting.blame([&] { return equation.residual(); });
    if (residual->fields == 0 && residual->unknowns == 0) {
      setting.fail("there is no field or unknown in this, so training cannot affect it");
    }
    note_use(residual);
    return equation;
  }

  std::vector<Face> parse_faces(const std::string& at) const {
    const Box& box = problem_.domain;
    if (at == "boundary" || at == "domain") {
      if (box.boundary().empty()) throw InputError("a problem in time alone has no boundary");
      return box.boundary();
    }
    Face face;
    for (const std::string& piece : split_list(at)) {
      const char* form = R"(expected "boundary", or a place such as "t = 0" or "x = 0, y = 1")";
      if (piece.find('=') == std::string::npos) throw InputError("{}", form);
      const auto [left, right] = parse_equation(piece, problem_.names);
      if (left->kind != ExpressionNode::coordinate || right->kind != ExpressionNode::number) {
        throw InputError("{}", form);
      }
      if (!box.contains(left->index, right->value))
        throw InputError("{} is outside the domain", piece);
      if (!face.emplace(left->index, right->value).second) {
        throw InputError("{} is given twice; use one condition for each place",
                         box.names[left->index]);
      }
    }
    return {face};
  }

  void read_condition(const Setting& setting) {
    setting.allow({"at", "hold", "points", "weight", "noise"});
    Condition& condition = problem_.conditions.emplace_back();
    condition.at = setting["at"].text();
    condition.faces = setting["at"].blame([&] { return parse_faces(condition.at); });
    for (const auto& [axis, value] : condition.faces.front()) {
      condition.is_initial |= problem_.domain.is_time(axis);
    }
    setting["points"].read(condition.points, static_cast<int>(condition.faces.size()), kMaxPoints);
    setting["weight"].read(condition.weight, 0, kLargest);
    setting["noise"].read(condition.noise, 0, kLargest);
    for (const Setting& hold : one_or_more(setting["hold"])) {
      const Expression right = condition.holds.emplace_back(read_equation(hold)).right;
      if (condition.noise > 0 && (right->fields != 0 || right->unknowns != 0)) {
        hold.fail("to take noise, the right side must be free of fields and unknowns");
      }
    }
  }

  DataSource read_source(const Setting& setting) {
    DataSource source{
        setting.place(), setting["file"].path(), problem_.domain.names, problem_.fields, {}, {}};
    for (const std::string& name : setting["columns"].keys()) {
      const Setting column = setting["columns"][name];
      const Expression meaning =
          column.blame([&] { return parse_expression(name, problem_.names); });
      if (std::ranges::count(problem_.domain.names, name) > 0) {
        source.coordinates[meaning->index] = column.text();
        continue;
      }
      source.renamed[name] = column.text();
      if (std::ranges::count(problem_.fields, name, &Quantity::name) == 0) {
        source.quantities.push_back({name, meaning});
      }
    }
    for (const Setting& axis : setting["axes"].items()) {
      const std::string name = axis.text();
      source.axes.push_back(axis.blame([&] { return problem_.names.axis(name); }));
    }
    const std::set<int> distinct(source.axes.begin(), source.axes.end());
    if (setting["axes"].exists() &&
        (distinct.size() != source.axes.size() || distinct.size() != source.coordinates.size())) {
      setting["axes"].fail("name every coordinate once");
    }
    return source;
  }

  void read_data(const Setting& setting) {
    setting.allow({"file", "columns", "axes", "points", "weight", "noise", "collocate"});
    Data& data = problem_.data.emplace_back();
    data.source = read_source(setting);
    if (setting["points"].exists()) data.points = setting["points"].integer(1, kMaxPoints);
    setting["weight"].read(data.weight, 0, kLargest);
    setting["noise"].read(data.noise, 0, kLargest);
    setting["collocate"].read(data.collocate);
    for (const Quantity& quantity : data.source.quantities) {
      if (data.source.renamed.contains(quantity.name)) note_use(quantity.expression);
    }
  }

  void read_reference(const Setting& setting) {
    Reference& reference = problem_.reference;
    if (!setting["exact"].exists()) {
      setting.allow({"file", "columns", "axes", "exact"});
      reference.source = read_source(setting);
      return;
    }
    setting.allow({"exact", "grid"});
    for (const std::string& name : setting["exact"].keys()) {
      const Setting exact = setting["exact"][name];
      exact.blame([&] { parse_expression(name, problem_.names); });
      const Expression solution =
          reference.exact.emplace_back(Quantity{name, exact.expression()}).expression;
      if (solution->fields != 0 || solution->unknowns != 0) {
        exact.fail("an exact solution cannot use fields or unknowns");
      }
    }
    setting["grid"].allow(problem_.domain.names);
    double total = 1;
    for (const std::string& name : problem_.domain.names) {
      int count = problem_.domain.default_grid().front();
      setting["grid"][name].read(count, 2, kMaxPoints);
      total *= reference.grid.emplace_back(count);
    }
    if (total > kMaxPoints) setting["grid"].fail(fmt::format("this is over {} points", kMaxPoints));
  }

  void read_model(const Setting& setting) {
    NetworkSettings& model = problem_.model;
    setting.allow(
        {"kind", "width", "blocks", "layers", "centres", "sigma", "input_activation", "skip"});
    setting["kind"].read(model.kind, {"locres", "resnet", "rbf", "pinn"});
    setting["width"].read(model.width, 1, 1024);
    setting["blocks"].read(model.blocks, 0, 32);
    setting["layers"].read(model.layers, 1, 64);
    setting["centres"].read(model.centres, 2, 1024);
    model.sigma = 4 * 2.0 / (model.centres - 1);  // four spacings
    setting["sigma"].read(model.sigma, 1e-6, 1e6);
    setting["input_activation"].read(model.input_activation, {"tanh", "silu"});
    setting["skip"].read(model.skip, 0, 16);
  }

  void note_use(const Expression& expression) {
    used_fields_ |= expression->fields;
    used_unknowns_ |= expression->unknowns;
  }

  // What is in no residual would keep its starting value, and be reported as if it were a result.
  void require_all_used() const {
    for (std::size_t i = 0; i < problem_.fields.size(); ++i) {
      if ((used_fields_ >> i & 1) != 0) continue;
      root_["fields"].fail(
          fmt::format("'{}' is in no equation or condition", problem_.fields[i].name));
    }
    for (std::size_t i = 0; i < problem_.unknowns.size(); ++i) {
      if ((used_unknowns_ >> i & 1) != 0) continue;
      root_["unknowns"][problem_.unknowns[i].name].fail("this is in no equation or condition");
    }
  }

  Problem problem_;
  Setting root_;
  std::uint64_t used_fields_ = 0, used_unknowns_ = 0;
};

}  // namespace

Problem read_problem(Json& document, const Path& file) {
  return ProblemReader(document, file).read();
}

}  // namespace locres
