#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace locres {

using Path = std::filesystem::path;

// Throws InputError, with the cause, if the file cannot be read.
void require_readable(const Path& path);
std::string read_file(const Path& path);

void write_file(const Path& path, std::string_view bytes);
void append_to_file(const Path& path, std::string_view bytes);

}  // namespace locres
