// The .npy format, versions 1 to 3: a magic string, a Python dictionary, and the elements.
#pragma once

#include <functional>

#include "physics/data/source.hpp"

namespace locres {

// A file, or a member of an archive.
struct ByteStream {
  std::size_t size;
  std::size_t stored_size;                                   // of the file that it is in
  std::function<void(char* bytes, std::size_t count)> read;  // all of them, or throws
};

// A part of each element. A plain array has one, without a name.
struct NpyField {
  std::string name;
  std::string type;  // such as "<f8": byte order, kind and size
  std::size_t offset = 0;
};

struct NpyHeader {
  std::vector<NpyField> fields;
  std::size_t element_size = 0;
  Sizes shape;
  bool fortran_order = false;
  std::size_t data_size = 0;  // of what follows in the stream
};

NpyHeader read_npy_header(const ByteStream& stream);
// Reads the whole stream, header included, and keeps one field.
Array read_npy_field(const ByteStream& stream, std::size_t field);

}  // namespace locres
