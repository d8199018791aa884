#pragma once

#include <boost/interprocess/mapped_region.hpp>

#include "engine/support/files.hpp"

namespace locres {

// A file's text, without its byte-order mark. The file is mapped, not copied, where it can be.
class TextFile {
 public:
  explicit TextFile(const Path& path);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;

  std::string_view text() const { return text_; }
  // Gives the pages read so far back to the system. The text stays valid.
  void release_pages() const;

 private:
  boost::interprocess::mapped_region mapping_;
  std::string copy_;  // of a pipe, or of UTF-16
  std::string_view text_;
};

}  // namespace locres
