// The tape as a listing. Only what computes gets a line: parameters, constants and transposes are
// written where they are used.
#pragma once

#include "engine/explain/listing.hpp"
#include "engine/loss.hpp"

namespace locres {

class TapeLister {
 public:
  // A leaf with this many rows stands for any number of points, N. No layer is so wide.
  static constexpr int kPoints = 1'000'003;

  explicit TapeLister(std::map<Var, std::string> leaf_names) : names_(std::move(leaf_names)) {}

  // What the roots are computed from, but for what an earlier section has.
  Section list(std::string title, const std::vector<Var>& roots);

 private:
  Line line_of(Var y);

  std::map<Var, std::string> names_;
  std::map<Var, std::string> lines_;  // of each node that is listed, or is a view of one that is
  int count_ = 0;
};

// The textbook path for one pass. It has a section for the networks, one for each order of
// derivative, one for the loss and one for its gradient. `names` are those of the first columns.
// Empty if the tape grows too long to list.
Listing list_textbook(const Model& model, const Loss::Pass& pass, const Tensor& parameters,
                      const std::vector<std::string>& names);

}  // namespace locres
