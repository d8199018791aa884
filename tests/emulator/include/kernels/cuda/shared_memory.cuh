// Stands in for the header of the same name.
#pragma once

#include <cstddef>

namespace locres::cuda {

// Exactly the bytes that the launch asked for, full of NaN, with a faulting page behind them.
std::byte* shared_memory();

}  // namespace locres::cuda
