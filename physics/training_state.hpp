#pragma once

#include <cmath>

#include "engine/optimiser.hpp"

namespace locres {

// What a stage remembers.
struct StageState {
  int index = 0;
  int first_step = 0;
  Optimiser::State optimiser{};
  double operations = 0;  // spent by Gauss-Newton
  Vector noise{};         // the share of each term that was noise, at the last look
  Vector losses{};        // on fresh points, at each look since the network last grew
  double loss_before_growth = INFINITY;
};

// With the problem, all that decides the rest of a run. Random numbers are counter-based, so they
// have no state.
struct TrainingState {
  int step = 0;
  int width = 0;  // of the networks
  Vector parameters;
  Vector densities;  // for each term, its points as a multiple of those that the problem states
  StageState stage{};
  std::vector<Vector> added_points{};  // the rows that refinement gave each EquationSet
};

}  // namespace locres
