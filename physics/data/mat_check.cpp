#include "physics/data/mat_check.hpp"

#include <matio.h>

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <boost/endian/conversion.hpp>

#include "kernels/portable.hpp"
#include "physics/data/source.hpp"

namespace locres {
namespace {

constexpr std::size_t kHeaderSize = 128, kTagSize = 8;

std::size_t word_in(std::string_view bytes, std::size_t at, bool is_little_endian) {
  if (at + 4 > bytes.size()) throw damaged_mat("a variable runs past its end");
  const auto* first = reinterpret_cast<const unsigned char*>(&bytes[at]);
  return is_little_endian ? boost::endian::load_little_u32(first)
                          : boost::endian::load_big_u32(first);
}

// Version 4 is variables alone. The digits of a type are the byte order, zero, the kind of number
// and the kind of matrix.
//
//   │ type │ rows │ columns │ is complex │ the name's size │ name │ values │
MatContents check_version_4(std::string_view file) {
  constexpr std::size_t head = 20;
  constexpr std::array number_sizes{8, 4, 4, 2, 2, 1};
  MatContents contents;
  while (!file.empty()) {
    const bool is_little_endian = word_in(file, 0, true) < 1000;
    const auto word = [&](std::size_t i) { return word_in(file, 4 * i, is_little_endian); };
    const std::size_t kind = (word(0) - (is_little_endian ? 0 : 1000)) / 10;
    if (kind >= number_sizes.size() || word(3) > 1 || word(4) == 0)
      throw InputError("this is not a MATLAB file, or it is cut short");
    const double size =
        head + word(4) + 1.0 * word(1) * word(2) * (1 + word(3)) * number_sizes[kind];
    if (size > file.size()) throw damaged_mat("a variable runs past its end");
    const std::string_view name = file.substr(head, word(4));
    if (word(0) % 10 == 0 && word(3) == 0) {
      contents.numeric.push_back(file.substr(0, static_cast<std::size_t>(size)));
    } else {
      contents.others.push_back({std::string(name.substr(0, name.find('\0')))});
    }
    file.remove_prefix(static_cast<std::size_t>(size));
  }
  return contents;
}

class Inflater {
 public:
  explicit Inflater(std::string_view compressed) {
    stream_.next_in = reinterpret_cast<const Bytef*>(compressed.data());
    stream_.avail_in = compressed.size();
    status_ = inflateInit(&stream_);
  }
  ~Inflater() { inflateEnd(&stream_); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  std::string next_piece() {
    std::string piece(1 << 16, '\0');
    stream_.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream_.avail_out = piece.size();
    if (status_ == Z_OK) status_ = inflate(&stream_, Z_NO_FLUSH);
    if (status_ != Z_OK && status_ != Z_STREAM_END)
      throw damaged_mat("a compressed variable fails its checksum");
    piece.resize(piece.size() - stream_.avail_out);
    return piece;
  }

  void require_size(std::size_t size) {
    while (status_ == Z_OK && stream_.total_out <= size) next_piece();
    if (stream_.total_out != size) throw damaged_mat("a compressed variable has the wrong size");
  }

 private:
  z_stream stream_{};
  int status_;
};

// Version 5 is a header and then elements. An element is a type, a size and the contents. A
// variable is an element whose contents are elements, and it may be wrapped in a compressed one:
//
//   │ class and flags │ dimensions │ name │ real values │ imaginary values, if any │
class Version5 {
 public:
  explicit Version5(std::string_view file) : file_(file) {}

  MatContents run() && {
    contents_.numeric.push_back(file_.substr(0, kHeaderSize));
    for (std::string_view rest = file_.substr(kHeaderSize); !rest.empty();) {
      const std::size_t size = kTagSize + word(rest, 4);
      if (size > rest.size()) throw damaged_mat("a variable runs past its end");
      if (is_numeric(rest.substr(0, size))) contents_.numeric.push_back(rest.substr(0, size));
      rest.remove_prefix(size);
    }
    return std::move(contents_);
  }

 private:
  struct Element {
    std::size_t type, size, start;

    std::size_t next() const { return round_up(start + size, kTagSize); }
  };

  std::size_t word(std::string_view bytes, std::size_t at) const {
    return word_in(bytes, at, file_[kHeaderSize - 1] == 'M');
  }

  // One of up to four bytes may have its size in the upper half of its type.
  Element element(std::string_view bytes, std::size_t at) const {
    const std::size_t tag = word(bytes, at);
    if (tag >> 16 != 0) return {tag & 0xffff, tag >> 16, at + 4};
    return {tag, word(bytes, at + 4), at + kTagSize};
  }

  bool is_numeric(std::string_view variable) {
    if (word(variable, 0) != MAT_T_COMPRESSED) return is_numeric_matrix(variable);
    Inflater inflater(variable.substr(kTagSize));
    const std::string head = inflater.next_piece();
    if (!is_numeric_matrix(head)) return false;
    if (!is_unpackable(unpacked_ + word(head, 4), file_.size())) {
      contents_.others.push_back({name_, kUnpacksTooFar});
      return false;
    }
    unpacked_ += word(head, 4);
    inflater.require_size(kTagSize + word(head, 4));
    return true;
  }

  // `head` need not reach the values.
  bool is_numeric_matrix(std::string_view head) {
    if (word(head, 0) != MAT_T_MATRIX) throw damaged_mat("it has something that is no variable");
    if (word(head, 4) == 0) return false;
    const Element flags = element(head, kTagSize), shape = element(head, flags.next());
    const std::size_t kind = word(head, flags.start) & 0xff;
    const bool is_complex = (word(head, flags.start) & MAT_F_COMPLEX) != 0;
    const Element name = kind == MAT_C_OPAQUE ? shape : element(head, shape.next());
    if (name.start + name.size > head.size()) throw damaged_mat("a variable runs past its end");
    name_ = head.substr(name.start, name.size);
    if (kind < MAT_C_DOUBLE || kind > MAT_C_UINT64 || is_complex) {
      contents_.others.push_back({name_});
      return false;
    }
    const Element values = element(head, name.next());
    double size = values.type <= MAT_T_UINT64 ? Mat_SizeOf(matio_types(values.type)) : 0;
    const bool is_well_formed = flags.start == 2 * kTagSize && flags.size == 8 && shape.size >= 8 &&
                                shape.size % 4 == 0 && size > 0;
    if (!is_well_formed) throw damaged_mat("a variable has an unknown type or shape");
    for (std::size_t i = 0; i < shape.size; i += 4) size *= word(head, shape.start + i);
    if (size != values.size || values.start + values.size > kTagSize + word(head, 4))
      throw damaged_mat("a variable's values do not fit its shape");
    return true;
  }

  std::string_view file_;
  MatContents contents_;
  std::string name_;  // of the variable at hand
  double unpacked_ = 0;
};

}  // namespace

InputError damaged_mat(std::string_view how) {
  return InputError("the file is damaged or cut short: {}", how);
}

// A header ends with the version and "MI", each as 16 bits.
MatContents check_mat(std::string_view file) {
  using namespace std::string_view_literals;
  const std::string_view ending = file.size() < kHeaderSize ? "" : file.substr(kHeaderSize - 4, 4);
  if (ending == "\0\2IM"sv || ending == "\2\0MI"sv) return {};
  return ending == "\0\1IM"sv || ending == "\1\0MI"sv ? Version5(file).run()
                                                      : check_version_4(file);
}

}  // namespace locres
