// The first step of planning: run the equations on symbols, and see which derivatives they ask for.
#pragma once

#include "engine/plan/jets.hpp"

namespace locres {

struct Trace {
  // What a network must deliver.
  struct Demand {
    Streams streams;
    std::vector<Var> coefficients;  // one for each of `streams.summed`
    std::array<double, kMaxAxes> units;
  };
  // Where a symbol's number comes from.
  struct Source {
    int network = -1;  // or none, for a column of the points
    int index = 0;     // the network's output, or the column
    int stream = 0;
  };

  std::vector<Var> results;  // scalar formulas in the symbols and the parameters
  std::map<Var, Source> symbols;
  std::map<int, Demand> demands;  // by network
};

Trace trace(Tape& tape, const Weights& weights, const Model& model, const Equations& equations);

}  // namespace locres
