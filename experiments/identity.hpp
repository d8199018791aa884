// What decides a run's result: its problem with every default filled in, and its files' contents.
#pragma once

#include "physics/problem/setting.hpp"

namespace locres {

// The problem, with a checksum in place of each file. A file counts by what it holds, wherever it
// lies.
Json identity_of(Json problem, const Path& folder);

// In words; empty if there is none. `problem` is what `now` was made from, to name a file by.
std::string first_difference(const Json& then, const Json& now, const Json& problem);

}  // namespace locres
