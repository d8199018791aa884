// Each parser of ours, as a function of any bytes. It may throw InputError, and nothing else.
#pragma once

#include <string>
#include <string_view>

namespace locres {

// `parser` is expression, problem, table, array or weights.
void feed_parser(const std::string& parser, std::string_view bytes);

}  // namespace locres
