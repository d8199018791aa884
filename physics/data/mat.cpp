// MATLAB files, through matio.
#include <matio.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <span>

#include "engine/error.hpp"
#include "physics/data/source.hpp"

namespace locres {
namespace {

using Bytes = std::span<const unsigned char>;
using Variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

// matio reports a damaged file only to its log, and carries on with what it has.
thread_local std::string complaint;

InputError damaged(std::string_view how) {
  return InputError("the file is damaged or cut short: {}", how);
}

std::size_t inflated_size(Bytes compressed) {
  z_stream stream{};
  stream.next_in = compressed.data();
  stream.avail_in = compressed.size();
  std::vector<unsigned char> discarded(1 << 16);
  int status = inflateInit(&stream);
  while (status == Z_OK) {
    stream.next_out = discarded.data();
    stream.avail_out = discarded.size();
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  if (status != Z_STREAM_END) throw damaged("a compressed variable fails its checksum");
  return stream.total_out;
}

// The bytes in the largest variable of a version 5 file, which is a header and then, for each
// variable, a type, a size and the contents. matio checks neither those sizes nor the checksums.
std::size_t check_version_5(const Path& path) {
  using namespace boost::interprocess;
  constexpr std::size_t kHeaderSize = 128, kTagSize = 8;
  const mapped_region mapping(file_mapping(path.c_str(), read_only), read_only);
  const Bytes file(static_cast<const unsigned char*>(mapping.get_address()), mapping.get_size());
  if (file.size() < kHeaderSize) throw damaged("its header is incomplete");
  const auto load =
      file[kHeaderSize - 1] == 'M' ? boost::endian::load_little_u32 : boost::endian::load_big_u32;

  std::size_t largest = 0;
  for (Bytes rest = file.subspan(kHeaderSize); !rest.empty();) {
    if (rest.size() < kTagSize || load(&rest[4]) > rest.size() - kTagSize) {
      throw damaged("a variable runs past its end");
    }
    const Bytes contents = rest.subspan(kTagSize, load(&rest[4]));
    const bool compressed = load(rest.data()) == MAT_T_COMPRESSED;
    largest = std::max(largest, compressed ? inflated_size(contents) : contents.size());
    rest = rest.subspan(kTagSize + contents.size());
  }
  return largest;
}

template <class T>
std::vector<double> widen(const matvar_t& variable) {
  const std::span values(static_cast<const T*>(variable.data), variable.nbytes / sizeof(T));
  return {values.begin(), values.end()};
}

using Widener = std::vector<double> (*)(const matvar_t&);

Widener widener_for(const matvar_t& variable) {
  switch (variable.isComplex == 0 ? variable.class_type : MAT_C_EMPTY) {
    case MAT_C_DOUBLE: return widen<double>;
    case MAT_C_SINGLE: return widen<float>;
    case MAT_C_INT8: return widen<std::int8_t>;
    case MAT_C_UINT8: return widen<std::uint8_t>;
    case MAT_C_INT16: return widen<std::int16_t>;
    case MAT_C_UINT16: return widen<std::uint16_t>;
    case MAT_C_INT32: return widen<std::int32_t>;
    case MAT_C_UINT32: return widen<std::uint32_t>;
    case MAT_C_INT64: return widen<std::int64_t>;
    case MAT_C_UINT64: return widen<std::uint64_t>;
    default: throw InputError("'{}' is not a full array of real numbers", variable.name);
  }
}

class MatFile : public Source {
 public:
  explicit MatFile(const Path& path) {
    Mat_LogInitFunc("locres", [](int /*level*/, char* message) { complaint = message; });
    complaint.clear();
    file_.reset(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
    if (!file_) throw InputError("this is not a MATLAB file, or it is cut short");
    most_values_ = Mat_GetVersion(file_.get()) == MAT_FT_MAT5 ? check_version_5(path)
                                                              : file_size(path) * kBestCompression;
    while (Variable variable{Mat_VarReadNextInfo(file_.get()), Mat_VarFree}) {
      if (variable->name == nullptr) continue;
      labels.emplace_back(variable->name);
      descriptions_.push_back(std::move(variable));
    }
    if (!complaint.empty()) throw damaged(complaint);
  }

  std::vector<Array> read(const std::vector<Request>& requests) override {
    std::vector<Array> arrays;
    for (const Request& request : requests) arrays.push_back(load(*descriptions_[request.label]));
    return arrays;
  }

 private:
  Array load(const matvar_t& description) {
    const Widener widener = widener_for(description);
    Array array{{description.dims, description.dims + description.rank}, {}};
    double count = 1;  // a product of integers could overflow
    for (const std::size_t length : array.dimensions) count *= length;
    if (count == 0) return array;
    if (count > most_values_) {
      throw damaged(fmt::format("'{}' claims more values than it holds", description.name));
    }

    const Variable variable(Mat_VarRead(file_.get(), description.name), Mat_VarFree);
    if (variable && variable->data != nullptr) array.values = widener(*variable);
    if (!complaint.empty() || array.values.size() != count) {
      throw damaged(fmt::format("'{}' cannot be read. {}", description.name, complaint));
    }
    return array;
  }

  std::unique_ptr<mat_t, decltype(&Mat_Close)> file_{nullptr, Mat_Close};
  std::vector<Variable> descriptions_;  // without their data
  std::size_t most_values_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_mat(const Path& path) { return std::make_unique<MatFile>(path); }

}  // namespace locres
