// All that a run draws or reads before it trains: the points of each loss term, and the reference.
#pragma once

#include "physics/pinn.hpp"
#include "physics/samples.hpp"

namespace locres {

struct PointSet {
  std::string kind;   // the name of its first term
  std::string label;  // where it lies, for messages
  int columns = 0;
  std::vector<double> rows;
  Equations residuals;
  std::vector<int> terms;

  int count() const { return static_cast<int>(rows.size() / columns); }
  // On the device, with room for `spare` more.
  std::shared_ptr<Points> upload(const Device& device, int spare = 0) const;
};

struct Dataset {
  std::vector<PointSet> sets;  // the first is the residual points, which refinement adds to
  Samples reference;           // empty if there is none
  std::vector<std::string> notes;
};

Dataset make_dataset(const Pinn& pinn, const Device& device);

}  // namespace locres
