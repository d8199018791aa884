#pragma once

#include "physics/problem/problem.hpp"

namespace locres {

// An expression much as it was written, for a message. Its deepest parts are left out.
std::string formula_text(const Expression& expression, const Problem& problem);

}  // namespace locres
