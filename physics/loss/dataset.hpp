// All that a run draws, reads or estimates before it trains: the points and residuals of each loss
// term, the scales, and the reference.
#pragma once

#include "physics/loss/point_set.hpp"
#include "physics/loss/samples.hpp"
#include "physics/loss/scaling.hpp"

namespace locres {

struct Dataset {
  std::vector<PointSet> sets;  // first one for each EquationSet, which refinement adds to
  std::vector<Scale> scales;   // of each variable
  Samples reference;           // empty if there is none
  std::map<std::string, std::string> units;  // that the files' headers give
  std::vector<std::string> notes;            // on what may be a mistake
};

// Throws InputError for the mistakes that show only on points.
Dataset make_dataset(const Problem& problem);

}  // namespace locres
