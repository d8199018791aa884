#include "experiments/run_folder.hpp"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "experiments/csv_text.hpp"
#include "physics/growth.hpp"

namespace locres {
namespace {

constexpr std::size_t kMostRows = 250'000;  // of a set of points, in a CSV file

std::string pretty(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

// One line of a table that grows as training goes on.
struct Record {
  std::vector<std::string> names;
  std::vector<double> values;

  void add(std::string name, double value) {
    names.push_back(std::move(name));
    values.push_back(value);
  }
  void append_to(const Path& file, int step, bool has_header) {
    names.insert(names.begin(), "step");
    append_to_file(file, fmt::format("{}{},{}", has_header ? "" : csv_header(names), step,
                                     csv_rows(1, {values})));
  }
};

// As they were at the last step.
void write_points(const Path& file, const Pinn& pinn, const Dataset& dataset,
                  const TrainingState& state) {
  const Box& domain = pinn.problem().domain;
  std::vector<std::string> names = domain.names;
  names.emplace_back("point_set");
  std::string text = csv_header(names);
  const auto add = [&](std::span<const double> rows, int columns, const std::string& kind) {
    for (std::size_t i = 0; i < rows.size(); i += columns) {
      text += csv_rows(1, {rows.subspan(i, domain.dimensions())});
      text.back() = ',';
      text += kind + '\n';
    }
  };
  for (const PointSet& set : denser(dataset.sets, pinn, state.densities)) {
    add(set.rows(set.round_at(state.step), kMostRows), set.columns, set.terms.front());
  }
  for (std::size_t i = 0; i < state.added_points.size(); ++i) {
    add(state.added_points[i], dataset.sets[i].columns, "added");
  }
  write_file(file, text);
}

// At the reference's points, beside its values; without one, the fields on a grid.
void write_prediction(const Path& file, const Solution& solution, const Samples& reference) {
  const Problem& problem = solution.problem();
  const bool has_reference = reference.count() > 0;
  const std::vector<Quantity> quantities =
      has_reference ? reference.quantities : problem.of_kind(Variable::field);
  std::vector<Point> points;
  std::vector<double> expected;
  if (has_reference) {
    const std::size_t count = reference.count();
    const auto order = reference.even_order();
    for (std::size_t k = 0; k < std::min(count, kMostRows); ++k) {
      const std::size_t i = count > kMostRows ? order(k) : k;
      points.push_back(reference.point(i));
      for (std::size_t q = 0; q < quantities.size(); ++q) expected.push_back(reference.value(i, q));
    }
  } else {
    points = problem.domain.grid(problem.domain.default_grid());
    const Point slack = problem.domain.slack(Place::kRounding);
    std::erase_if(points, [&](const Point& p) { return !problem.interior.locate(p, slack); });
  }

  std::vector<std::string> names = problem.domain.names;
  for (const Quantity& quantity : quantities) names.push_back(quantity.name);
  for (const Quantity& quantity : reference.quantities)
    names.push_back("reference:" + quantity.name);
  std::vector<double> coordinates;
  for (const Point& point : points) {
    coordinates.insert(coordinates.end(), point.begin(),
                       point.begin() + problem.domain.dimensions());
  }
  Predictor predict(solution.pinn(), expressions_of(quantities),
                    has_reference ? reference.place : problem.interior, solution.parameters());
  const std::vector<double> found =
      predict(points.size(), [&](std::size_t i) { return points[i]; });
  write_file(file, csv_header(names) + csv_rows(points.size(), {coordinates, found, expected}));
}

}  // namespace

RunFolder::RunFolder(const Path& out, const std::string& name) : path_(out) {
  try {
    if (out.empty()) {
      const std::string stem =
          fmt::format("runs/{}-{:%Y%m%d-%H%M%S}", name, fmt::localtime(std::time(nullptr)));
      path_ = stem;
      for (int n = 2; !create_directories(path_); ++n) path_ = fmt::format("{}-{}", stem, n);
      undo_.push_back(path_);
    } else if (exists(out) && !(is_directory(out) && is_empty(out))) {
      throw InputError("{} already exists, and is never overwritten: choose another --out",
                       out.string());
    } else if (create_directories(out)) {
      undo_.push_back(out);
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError("cannot make the run folder {}: {}", path_.string(), error.code().message());
  }
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  for (; !undo_.empty(); undo_.pop_back()) remove(undo_.back(), ignored);
}

Path RunFolder::add_input(const std::string& name, std::string_view bytes) {
  write_file(undo_.emplace_back(path_ / name), bytes);
  return absolute(path_ / name);
}

void RunFolder::start(Json problem) {
  // Inputs that lie in the folder are named relative to it, so that it can be moved.
  const auto relocate = [&](Json& source) {
    const Path file = source.value("file", "");
    if (file == absolute(path_ / file.filename())) source["file"] = file.filename().string();
  };
  if (problem.contains("data")) std::ranges::for_each(problem["data"], relocate);
  if (problem.contains("reference")) relocate(problem["reference"]);
  write_file(path_ / kProblem, pretty(problem));
  undo_.clear();
}

void RunFolder::log(const Pinn& pinn, const LogEntry& entry) {
  Record history, norms;
  history.add("seconds", entry.seconds);
  history.add("parameters", entry.parameters);
  history.add("points", entry.points);
  history.add("loss", entry.loss.total);
  for (std::size_t i = 0; i < pinn.terms().size(); ++i) {
    history.add("loss:" + pinn.terms()[i], entry.loss.terms[i]);
    history.add("weight:" + pinn.terms()[i], entry.loss.weights[i]);
  }
  for (int i = 0; const Quantity& unknown : pinn.problem().of_kind(Variable::unknown_number)) {
    history.add("unknown:" + unknown.name, entry.unknowns[i++]);
  }
  for (const Score& score : entry.scores) history.add("error:" + score.name, score.relative_l2);
  for (const auto& [layer, norm] : entry.gradient_norms) norms.add(layer, norm);
  history.append_to(path_ / "history.csv", entry.step, has_history_);
  norms.append_to(path_ / "gradient_norms.csv", entry.step, has_history_);
  has_history_ = true;
}

void RunFolder::write_results(const Solution& solution, const Dataset& dataset,
                              const TrainingState& state) const {
  solution.weights().save(path_ / kWeights);
  write_points(path_ / "points.csv", solution.pinn(), dataset, state);
  write_prediction(path_ / "prediction.csv", solution, dataset.reference);
}

void RunFolder::write_summary(const Json& summary) const {
  write_file(path_ / "summary.json", pretty(summary));
}

}  // namespace locres
