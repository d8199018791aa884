// What a tile op costs. The rules of kernels/ take any number type, so we do not estimate their
// operations: we run them on a number that counts.
#pragma once

#include "engine/explain/listing.hpp"
#include "kernels/program.hpp"

namespace locres {

Cost cost_of(const TileOp& op, const Program& program);

}  // namespace locres
