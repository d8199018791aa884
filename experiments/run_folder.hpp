// The folder that a training run leaves. docs/runs.md describes its files.
#pragma once

#include "physics/solution.hpp"

namespace locres {

class RunFolder {
 public:
  static constexpr const char* kProblem = "problem.json";
  static constexpr const char* kWeights = "model.safetensors";

  // `out`, which must be empty or absent, or else a new folder under runs/.
  RunFolder(const Path& out, const std::string& name);
  // Takes back a folder that no training was started in.
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  const Path& path() const { return path_; }

  // Stores a file that the problem reads, and returns its path.
  Path add_input(const std::string& name, std::string_view bytes);

  void start(Json problem);
  void log(const Pinn& pinn, const LogEntry& entry);
  void write_results(const Solution& solution, const Dataset& dataset,
                     const TrainingState& state) const;
  void write_summary(const Json& summary) const;

 private:
  Path path_;
  std::vector<Path> undo_;  // what we made before the start
  bool has_history_ = false;
};

}  // namespace locres
