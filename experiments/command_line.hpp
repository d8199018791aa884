// The command lines of all the programs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/files.hpp"

namespace locres {

struct DeviceFlags {
  std::string device = "auto";
  std::string precision;  // empty: the problem's
  int threads = 0;
  bool quiet = false;
};

struct TrainFlags : DeviceFlags {
  Path problem, out;
  std::optional<int> seed, steps;
  std::string model;
  std::vector<std::string> sets;
};

struct ExperimentFlags : TrainFlags {
  std::string recipe = "paper";
  Path data;
  std::optional<double> noise;
};

struct PredictFlags : DeviceFlags {
  Path run, points;
  std::string what;
};

struct Commands {
  int (*train)(const TrainFlags&);
  int (*predict)(const PredictFlags&);
  int (*check)(const TrainFlags&);
};

// Each parses the arguments, runs the command, reports any error and returns the exit status.
int run_locres(int argc, char** argv, const Commands& commands);
int run_experiment(int argc, char** argv, const std::string& about,
                   int (*experiment)(const ExperimentFlags&));

}  // namespace locres
