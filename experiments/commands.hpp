// Each returns the exit status.
#pragma once

#include "experiments/run_folder.hpp"
#include "experiments/setup.hpp"

namespace locres {

int train_command(const TrainFlags& flags);
int predict_command(const PredictFlags& flags);
int check_command(const TrainFlags& flags);

// Further errors for the summary, in per cent, from the trained parameters.
using ExtraErrors = std::function<std::map<std::string, double>(const Pinn&, const Tensor&)>;

int train_into(RunFolder& folder, ProblemFile file, const TrainFlags& flags,
               const ExtraErrors& extra_errors = {});

// A `data` or `reference` entry for a file of u over x and t.
Json observations_in(const Path& file);

// Applies --noise, and gives the paper's plain baselines their sizes, before any --set.
void apply_experiment_flags(Json& problem, const ExperimentFlags& flags, int pinn_layers);

}  // namespace locres
