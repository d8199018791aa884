#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace locres {

using Path = std::filesystem::path;

// Throws InputError, with the cause, if the file cannot be read.
void require_readable(const Path& path);
std::string read_file(const Path& path);

// All or nothing, even if the power fails: the bytes reach the disk under another name first.
void write_file(const Path& path, std::string_view bytes);
// These bytes are safe only after `sync_file`.
void append_to_file(const Path& path, std::string_view bytes);
void sync_file(const Path& path);

template <class T>
std::string_view bytes_of(const T* values, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

// CRC-32, of the bytes that gave `so_far` and then these.
std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far = 0);
std::uint32_t checksum_of_file(const Path& path);

}  // namespace locres
