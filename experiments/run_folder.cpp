#include "experiments/run_folder.hpp"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "experiments/csv_text.hpp"
#include "model/weights_file.hpp"

namespace locres {
namespace {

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

std::string collocation_points(const Box& domain, const Dataset& dataset,
                               const TrainingState& state) {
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
  for (const PointSet& set : dataset.sets) add(set.rows, set.columns, set.kind);
  add(state.added_points, domain.dimensions(), "added");
  return text;
}

std::string prediction(const Pinn& pinn, const Samples& reference, const Tensor& parameters) {
  const Problem& problem = pinn.problem();
  const std::vector<Quantity>& quantities =
      reference.count > 0 ? reference.quantities : problem.fields;
  const std::vector<double> points = reference.count > 0
                                         ? reference.coordinates
                                         : problem.domain.grid(problem.domain.default_grid());
  std::vector<std::string> names = problem.domain.names;
  for (const Quantity& quantity : quantities) names.push_back(quantity.name);
  for (const Quantity& quantity : reference.quantities)
    names.push_back("reference:" + quantity.name);
  return csv_header(names) +
         csv_rows(points.size() / problem.domain.dimensions(),
                  {points, pinn.evaluate(expressions_of(quantities), points, parameters),
                   reference.values});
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
  history.add("loss", entry.loss.total);
  for (std::size_t i = 0; i < pinn.terms().size(); ++i) {
    history.add("loss:" + pinn.terms()[i], entry.loss.terms[i]);
    history.add("weight:" + pinn.terms()[i], entry.loss.weights[i]);
  }
  for (std::size_t i = 0; i < entry.unknowns.size(); ++i) {
    history.add("unknown:" + pinn.problem().unknowns[i].name, entry.unknowns[i]);
  }
  for (const Score& score : entry.scores) history.add("error:" + score.name, score.relative_l2);
  for (const auto& [layer, norm] : entry.gradient_norms) norms.add(layer, norm);
  history.append_to(path_ / "history.csv", entry.step, has_history_);
  norms.append_to(path_ / "gradient_norms.csv", entry.step, has_history_);
  has_history_ = true;
}

void RunFolder::write_results(const Pinn& pinn, const Dataset& dataset, const TrainingState& state,
                              const Tensor& parameters) const {
  const Box& domain = pinn.problem().domain;
  save_weights(path_ / kWeights, pinn.model().parameters, state.parameters, domain.sides);
  write_file(path_ / "points.csv", collocation_points(domain, dataset, state));
  write_file(path_ / "prediction.csv", prediction(pinn, dataset.reference, parameters));
}

void RunFolder::write_summary(const Json& summary) const {
  write_file(path_ / "summary.json", pretty(summary));
}

}  // namespace locres
