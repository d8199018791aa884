#pragma once

#include <string>
#include <string_view>

namespace locres {

// `encoding` is one of iconv's names. Throws InputError if the bytes are not valid in it.
std::string to_utf8(std::string_view bytes, const char* encoding);

// With U+FFFD for each byte that is not UTF-8, so that the text can go into JSON and SVG.
std::string valid_utf8(std::string_view bytes);

}  // namespace locres
