#pragma once

#include <string>
#include <vector>

namespace locres {

// The end of a message about a wrong word: "did you mean 'x'?" if one choice is close, or else the
// choices.
std::string suggest(const std::string& word, const std::vector<std::string>& choices);

}  // namespace locres
