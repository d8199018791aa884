#include "engine/support/files.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <functional>
#include <memory>

#include "engine/support/error.hpp"

namespace locres {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const Path& path, const char* mode) {
  return {std::fopen(path.c_str(), mode), std::fclose};
}

[[noreturn]] void cannot_write(const Path& path, int cause) {
  throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
}

[[noreturn]] void cannot_read(const Path& path, const char* cause) {
  throw InputError("cannot read {}: {}", path.string(), cause);
}

bool put(const File& file, std::string_view bytes) {
  return file && (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1) &&
         std::fflush(file.get()) == 0;
}

void for_each_piece(const Path& path, const std::function<void(std::string_view)>& take) {
  const File file = open_file(path, "rb");
  if (!file) cannot_read(path, std::strerror(errno));
  std::string piece(1 << 16, '\0');
  while (std::feof(file.get()) == 0) {
    const std::size_t size = std::fread(piece.data(), 1, piece.size(), file.get());
    if (std::ferror(file.get()) != 0) cannot_read(path, std::strerror(errno));
    take({piece.data(), size});
  }
}

}  // namespace

void require_readable(const Path& path) {
  if (access(path.c_str(), R_OK) != 0) cannot_read(path, std::strerror(errno));
  if (is_directory(path)) cannot_read(path, "it is a folder");
}

std::string read_file(const Path& path) {
  require_readable(path);
  std::string bytes;
  for_each_piece(path, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

void write_file(const Path& path, std::string_view bytes) {
  const Path draft = path.parent_path() / ("." + path.filename().string() + ".part");
  const File file = open_file(draft, "wb");
  if (!put(file, bytes) || fsync(fileno(file.get())) != 0 ||
      std::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    unlink(draft.c_str());
    cannot_write(path, cause);
  }
  sync_file(absolute(path).parent_path());  // the folder holds the new name
}

void append_to_file(const Path& path, std::string_view bytes) {
  if (!put(open_file(path, "ab"), bytes)) cannot_write(path, errno);
}

void sync_file(const Path& path) {
  const File file = open_file(path, "rb");
  // EINVAL: this file system has nothing to sync.
  if (!file || (fsync(fileno(file.get())) != 0 && errno != EINVAL)) cannot_write(path, errno);
}

std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far) {
  if (bytes.empty()) return so_far;  // zlib starts afresh at a null pointer
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::uint32_t checksum_of_file(const Path& path) {
  std::uint32_t sum = 0;
  for_each_piece(path, [&](std::string_view piece) { sum = checksum(piece, sum); });
  return sum;
}

}  // namespace locres
