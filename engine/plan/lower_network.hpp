#pragma once

#include "engine/plan/program_writer.hpp"

namespace locres {

// Records the network and writes the tile ops that give its outputs, on every stream in demand.
Value lower_network(const Network& network, Tape& tape, const Weights& weights,
                    const Trace::Demand& demand, ProgramWriter& writer);

}  // namespace locres
