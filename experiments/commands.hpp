// Each returns the exit status.
#pragma once

#include "experiments/run_folder.hpp"
#include "experiments/setup.hpp"

namespace locres {

int train_command(const TrainFlags& flags);
int predict_command(const PredictFlags& flags);
int check_command(const TrainFlags& flags);
int explain_command(const ExplainFlags& flags);
int export_command(const ExportFlags& flags);
int sweep_command(const SweepFlags& flags);
int report_command(const Path& folder);

// Adds a program's own figures to the summary.
using ExtraFigures = std::function<void(const Solution&, const Samples& reference, Json& summary)>;

int train_into(RunFolder& folder, ProblemFile file, const TrainFlags& flags,
               const ExtraFigures& extra_figures = {});

// A `data` or `reference` entry for a file of u over x and t.
Json observations_in(const Path& file);

// Applies --recipe and --noise, before any --set. The fast recipe drops the paper's scaling, model
// and training, so the defaults apply. The paper's plain baselines get their sizes.
void apply_experiment_flags(Json& problem, const ExperimentFlags& flags, int pinn_layers);

}  // namespace locres
