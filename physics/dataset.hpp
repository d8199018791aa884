// All that a run draws, reads or estimates before it trains: the points and residuals of each loss
// term, the scales, and the reference.
#pragma once

#include "physics/samples.hpp"
#include "physics/scaling.hpp"

namespace locres {

struct PointSet {
  std::string label;  // where it lies, for messages
  PointLayout layout;
  int columns = layout.columns();
  std::vector<double> rows{};
  std::vector<Expression> residuals{};  // weighted, and scaled to be near 1
  std::vector<std::string> terms{};     // of each residual

  // For resampling and mini-batches: from step round · every on, `redraw(round)` are the rows.
  int redraw_every = 0;
  std::function<std::vector<double>(int round)> redraw{};

  int round_at(int step) const { return redraw_every > 0 ? step / redraw_every : 0; }
  int count() const { return static_cast<int>(rows.size() / columns); }
  // On the device, with room for `spare` more.
  std::shared_ptr<Points> upload(const Device& device, int spare = 0) const;
};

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
