#include "physics/data/text_file.hpp"

#include <sys/mman.h>

#include <boost/interprocess/file_mapping.hpp>

#include "engine/support/error.hpp"
#include "physics/data/encoding.hpp"

namespace locres {

TextFile::TextFile(const Path& path) {
  if (is_regular_file(path) && !is_empty(path)) {
    using namespace boost::interprocess;
    mapping_ = mapped_region(file_mapping(path.c_str(), read_only), read_only);
    text_ = {static_cast<const char*>(mapping_.get_address()), mapping_.get_size()};
  } else {
    text_ = copy_ = read_file(path);
  }

  if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {  // Excel's "Unicode text"
    text_ = copy_ = to_utf8(text_, "UTF-16");
  }
  if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  if (text_.substr(0, 64).find('\0') != std::string_view::npos) {
    throw InputError(
        "this is not UTF-8 text, and its name does not end in .mat, .npy or .npz; save a "
        "spreadsheet as CSV UTF-8");
  }
}

void TextFile::release_pages() const {
  madvise(mapping_.get_address(), mapping_.get_size(), MADV_DONTNEED);
}

}  // namespace locres
