#pragma once

#include "physics/solution.hpp"

namespace locres {

// The content of summary.json, which docs/runs.md describes.
Json summarise(const Solution& solution, const Dataset& dataset, const TrainingState& state,
               const TrainingResult& result);

// Its main figures, a line each.
std::string in_words(const Json& summary);

}  // namespace locres
