#include "engine/files.hpp"

#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "engine/error.hpp"

namespace locres {
namespace {

void write(const Path& path, std::string_view bytes, std::ios::openmode mode) {
  std::ofstream file(path, std::ios::binary | mode);
  file << bytes;
  file.close();
  if (!file)
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

}  // namespace

void require_readable(const Path& path) {
  if (access(path.c_str(), R_OK) != 0) {
    throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  if (is_directory(path)) throw InputError("cannot read {}: it is a folder", path.string());
}

std::string read_file(const Path& path) {
  require_readable(path);
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

void write_file(const Path& path, std::string_view bytes) { write(path, bytes, std::ios::trunc); }
void append_to_file(const Path& path, std::string_view bytes) { write(path, bytes, std::ios::app); }

}  // namespace locres
