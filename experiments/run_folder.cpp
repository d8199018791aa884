#include "experiments/run_folder.hpp"

#include <fmt/chrono.h>

#include "experiments/command_line.hpp"
#include "experiments/csv_text.hpp"
#include "experiments/json_files.hpp"
#include "experiments/run_tables.hpp"
#include "physics/checkpoint.hpp"

namespace locres {
namespace {

// The tables that grow as training goes on.
constexpr const char* kHistory = "history.csv";
constexpr const char* kGradientNorms = "gradient_norms.csv";

std::uintmax_t size_if_there(const Path& file) { return exists(file) ? file_size(file) : 0; }

// One line of such a table.
struct TableLine {
  std::vector<std::string> names;
  std::vector<double> values;

  void add(std::string name, double value) {
    names.push_back(std::move(name));
    values.push_back(value);
  }
  void append_to(const Path& file, int step) {
    names.insert(names.begin(), "step");
    append_to_file(file, fmt::format("{}{},{}", size_if_there(file) > 0 ? "" : csv_header(names),
                                     step, csv_rows(1, {values})));
  }
};

}  // namespace

Checkpoint read_checkpoint(const Path& folder) {
  WeightsFile file(folder / RunFolder::kCheckpoint);
  TrainingState state = take_state(file);
  const Json remarks = Json::parse(file.remarks);
  return {std::move(file),
          std::move(state),
          {remarks.at("asked"), remarks.at("followed"), remarks.value("extension", Json())},
          remarks.at("table_bytes")};
}

WeightsFile newest_weights(const Path& folder) {
  if (exists(folder / RunFolder::kSummary) || !exists(folder / RunFolder::kCheckpoint))
    return WeightsFile(folder / RunFolder::kWeights);
  Checkpoint checkpoint = read_checkpoint(folder);
  say(fmt::format("note: {} has not finished; this is its checkpoint at step {}", folder.string(),
                  checkpoint.state.step));
  checkpoint.weights.remarks.clear();
  return checkpoint.weights;
}

RunFolder::RunFolder(const Path& out, const std::string& name, bool resumes) : path_(out) {
  if (resumes && out.empty()) throw InputError("--resume needs the run's folder, as --out");
  try {
    if (out.empty()) {
      const std::string stem =
          fmt::format("runs/{}-{:%Y%m%d-%H%M%S}", name, fmt::localtime(std::time(nullptr)));
      path_ = stem;
      for (int n = 2; !create_directories(path_); ++n) path_ = fmt::format("{}-{}", stem, n);
    }
    const bool is_new = out.empty() || !exists(out);
    const bool had_lock = exists(path_ / FolderLock::kFile);
    if (!had_lock) require_free(resumes);  // so as to leave nothing in a stranger's folder
    create_directories(path_);
    lock_.emplace(path_);
    require_free(resumes);
    if (is_new) undo_.push_back(path_);
    if (!had_lock) undo_.push_back(path_ / FolderLock::kFile);
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError("cannot make the run folder {}: {}", path_.string(), error.code().message());
  }
}

void RunFolder::require_free(bool resumes) const {
  if (is_unused(path_)) return;
  // A run of ours with no result of any kind was cut off in its first seconds, and may start again.
  const auto has = [&](const char* name) { return exists(path_ / name); };
  const bool can_resume = has_checkpoint() || (has(FolderLock::kFile) && !has(kWeights) &&
                                               !has(kSummary) && !has(kSweepFile));
  if (resumes && !can_resume) throw InputError("{} has no {}", path_.string(), kCheckpoint);
  if (!resumes) {
    throw InputError("{} already exists, and is never overwritten: choose another --out{}",
                     path_.string(), can_resume ? ", or add --resume" : "");
  }
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  for (; !undo_.empty(); undo_.pop_back()) remove(undo_.back(), ignored);
}

Path RunFolder::add_input(const std::string& name, const std::function<std::string()>& bytes) {
  const Path file = absolute(path_ / name);
  if (!exists(file)) undo_.push_back(file);
  if (!exists(file) || !has_checkpoint()) write_file(file, bytes());
  return file;
}

void RunFolder::start(const Json& problem, const Json& table_bytes) {
  undo_.clear();
  write_problem(problem);
  remove(path_ / kSummary);
  for (const char* name : {kHistory, kGradientNorms}) {
    const auto kept = table_bytes.value(name, std::uintmax_t{0});
    if (size_if_there(path_ / name) > kept) resize_file(path_ / name, kept);
  }
}

void RunFolder::write_problem(Json problem) const {
  // Inputs that lie in the folder are named relative to it, so that it can be moved.
  const auto relocate = [&](Json& holder, const char* key) {
    const Path file = holder.value(key, "");
    if (file == absolute(path_ / file.filename())) holder[key] = file.filename().string();
  };
  if (problem.contains("data")) {
    for (Json& source : problem["data"]) relocate(source, "file");
  }
  if (problem.contains("reference")) relocate(problem["reference"], "file");
  relocate(problem["training"], "from");
  write_file(path_ / kProblem, pretty(problem));
}

void RunFolder::log(const Pinn& pinn, const LogEntry& entry) const {
  TableLine history, norms;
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
  history.append_to(path_ / kHistory, entry.step);
  norms.append_to(path_ / kGradientNorms, entry.step);
}

// The tables reach the disk first, so they are never shorter than a checkpoint says.
void RunFolder::write_checkpoint(const Pinn& pinn, const TrainingState& state,
                                 const Course& course) const {
  Json remarks = {{"asked", course.asked}, {"followed", course.followed}};
  if (!course.extension.is_null()) remarks["extension"] = course.extension;
  for (const char* name : {kHistory, kGradientNorms}) {
    if (exists(path_ / name)) sync_file(path_ / name);
    remarks["table_bytes"][name] = size_if_there(path_ / name);
  }
  WeightsFile file = to_checkpoint(pinn, state);
  file.remarks = remarks.dump();
  file.save(path_ / kCheckpoint);
}

void RunFolder::write_results(const Solution& solution, const Dataset& dataset,
                              const TrainingState& state) const {
  solution.weights().save(path_ / kWeights);
  write_file(path_ / "points.csv", points_table(solution.pinn(), dataset, state));
  write_file(path_ / "prediction.csv", prediction_table(solution, dataset.reference));
}

void RunFolder::write_summary(const Json& summary) const {
  write_file(path_ / kSummary, pretty(summary));
}

}  // namespace locres
