// Takes a run up from its checkpoint. Nothing that it has done is ever rewritten: a longer run gets
// one more stage, so that its problem.json still repeats it.
#pragma once

#include "experiments/run_folder.hpp"
#include "experiments/setup.hpp"

namespace locres {

// `file` and `problem` are what the command asks for. They become what is to be trained. Throws
// InputError if they differ from the run in more than its length.
void take_up(Checkpoint& checkpoint, const TrainFlags& flags, ProblemFile& file, Problem& problem);

// The problem without its limit of seconds, and with what the clock decided in its place.
Json as_timed(Json problem, const TrainingState& state);

}  // namespace locres
