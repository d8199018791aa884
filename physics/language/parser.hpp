// Errors quote the text and point at the column.
#pragma once

#include "physics/language/names.hpp"

namespace locres {

Expression parse_expression(const std::string& text, const Names& names);

// "a = b", or "a", which equals zero.
Equation parse_equation(const std::string& text, const Names& names);

// Cuts at the commas that are outside brackets, and trims the pieces.
std::vector<std::string> split_list(const std::string& text);

}  // namespace locres
