// The folder that a training run leaves. docs/runs.md describes its files.
#pragma once

#include <nlohmann/json.hpp>

#include "experiments/folder_lock.hpp"
#include "physics/solution.hpp"

namespace locres {

inline constexpr const char* kSweepFile = "sweep.json";  // marks a sweep's folder, for the report

// What a run is training.
struct Course {
  Json asked;        // the identity of the problem that it began with
  Json followed;     // the same, with the stages that extensions have added
  Json extension{};  // the steps, seconds and tolerance that the last of them asked for
};

struct Checkpoint {
  WeightsFile weights;
  TrainingState state;  // without the parameters
  Course course;
  Json table_bytes;  // by file
};

Checkpoint read_checkpoint(const Path& folder);

// A run's weights; or its checkpoint's, while it is at work or after it was cut off.
WeightsFile newest_weights(const Path& folder);

class RunFolder {
 public:
  static constexpr const char* kProblem = "problem.json";
  static constexpr const char* kWeights = "model.safetensors";
  static constexpr const char* kCheckpoint = "checkpoint.safetensors";
  static constexpr const char* kSummary = "summary.json";  // written last

  // `out`, or else a new folder under runs/. Unless it is to be resumed, it must be empty or
  // absent.
  RunFolder(const Path& out, const std::string& name, bool resumes = false);
  // Takes back a folder that no training was started in.
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  const Path& path() const { return path_; }
  bool has_checkpoint() const { return exists(path_ / kCheckpoint); }

  // Stores a file that the problem reads, unless the run has it already. Returns its path.
  Path add_input(const std::string& name, const std::function<std::string()>& bytes);

  // Marks the run as unfinished, and cuts its tables back to these lengths.
  void start(const Json& problem, const Json& table_bytes = Json::object());
  void write_problem(Json problem) const;
  void log(const Pinn& pinn, const LogEntry& entry) const;
  void write_checkpoint(const Pinn& pinn, const TrainingState& state, const Course& course) const;
  void write_results(const Solution& solution, const Dataset& dataset,
                     const TrainingState& state) const;
  void write_summary(const Json& summary) const;

 private:
  void require_free(bool resumes) const;

  Path path_;
  std::optional<FolderLock> lock_;
  std::vector<Path> undo_;  // what we made before the start
};

}  // namespace locres
