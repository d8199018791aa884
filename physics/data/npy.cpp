#include "physics/data/npy.hpp"

#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "engine/support/error.hpp"
#include "physics/data/encoding.hpp"
#include "physics/data/grid.hpp"

namespace locres {
namespace {

using nlohmann::json;

constexpr std::size_t kChunkBytes = std::size_t{1} << 20;
constexpr std::size_t kLongestHeader = 1 << 16, kMostDimensions = 64;
constexpr int kDeepestHeader = 32;

std::size_t times(std::size_t a, std::size_t b) {
  std::size_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw InputError("its header gives an absurd size");
  return product;
}

// Python's literals differ from JSON in their quotes, escapes, tuples, last commas and capitals.
json parse_python(std::string_view literal) {
  std::string text;
  char quote = '\0';
  int depth = 0;
  for (bool is_escaped = false; const char c : literal) {
    if (std::exchange(is_escaped, false)) {
      text += c == '\'' ? "'" : c == 'x' ? "\\u00" : std::string{'\\', c};
    } else if (quote != '\0' && c == '\\') {
      is_escaped = true;
    } else if (quote == '\0' ? c == '\'' || c == '"' : c == quote) {
      if (quote == '\0' && text.ends_with('u')) text.pop_back();  // Python 2's u'x'
      quote = quote == '\0' ? c : '\0';
      text += '"';
    } else if (quote != '\0') {
      if (c == '"') text += '\\';
      text += c;
    } else if (c == ')' || c == ']' || c == '}') {
      if (text.ends_with(',')) text.pop_back();
      text += c == '}' ? '}' : ']';
      --depth;
    } else if (c != ' ' && c != 'L') {  // Python 2 wrote lengths as 256L
      if ((c == '(' || c == '[' || c == '{') && ++depth > kDeepestHeader)
        throw InputError("its header is nested over {} deep", kDeepestHeader);
      text += c == '(' ? '[' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    }
  }
  return json::parse(text);
}

Sizes lengths_in(const json& shape) {
  if (!shape.is_array() || !std::ranges::all_of(shape, &json::is_number_unsigned))
    throw InputError("its header is damaged");
  if (shape.size() > kMostDimensions)
    throw InputError("it has over {} dimensions", kMostDimensions);
  return shape;
}

// With its byte order, which may be left out.
std::string code_of(const json& type) {
  const std::string code = type;
  return code.find_first_of("<>|=") == 0 ? code : '=' + code;
}

// Of a type string, or of a list of (name, type[, shape]).
std::size_t size_of(const json& type);

std::size_t size_of_field(const json& field) {
  std::size_t size = size_of(field.at(1));
  if (field.size() > 2) {
    for (const std::size_t length : lengths_in(field[2])) size = times(size, length);
  }
  return size;
}

std::size_t size_of(const json& type) {
  std::size_t size = 0;
  if (type.is_array()) {
    for (const json& field : type) size += std::min(size_of_field(field), std::size_t{1} << 40);
    return size;
  }
  const std::string code = code_of(type);
  if (code.size() > 2) std::from_chars(code.data() + 2, code.data() + code.size(), size);
  return code.find('U') == 1 ? times(size, 4) : size;
}

std::vector<NpyField> fields_of(const json& type) {
  if (!type.is_array()) return {{"", code_of(type), 0}};
  std::vector<NpyField> fields;
  std::size_t offset = 0;
  for (const json& field : type) {
    const json& name = field.at(0).is_array() ? field[0].at(1) : field[0];  // (title, name)
    const bool is_scalar = field.size() == 2 && field[1].is_string();
    const bool is_padding = name.get<std::string>().empty();
    if (!is_padding)
      fields.push_back({name, is_scalar ? code_of(field[1]) : "a nested array", offset});
    offset += size_of_field(field);
  }
  return fields;
}

// Decoders take the bytes of a value in the machine's order.
using Decoder = double (*)(const char*);

template <class T>
double decode(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

double decode_half(const char* bytes) {
  const auto bits = static_cast<unsigned>(decode<std::uint16_t>(bytes));
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
  return bits >> 15 == 0 ? magnitude : -magnitude;
}

Decoder decoder_for(const std::string& type) {
  static const std::map<std::string, Decoder> decoders{
      {"f2", decode_half},           {"f4", decode<float>},         {"f8", decode<double>},
      {"i1", decode<std::int8_t>},   {"i2", decode<std::int16_t>},  {"i4", decode<std::int32_t>},
      {"i8", decode<std::int64_t>},  {"u1", decode<std::uint8_t>},  {"u2", decode<std::uint16_t>},
      {"u4", decode<std::uint32_t>}, {"u8", decode<std::uint64_t>}, {"b1", decode<std::uint8_t>}};
  const auto found = decoders.find(type.substr(1));
  if (found != decoders.end()) return found->second;
  throw InputError("its type is '{}', not real numbers of up to 64 bits; use .astype(float)", type);
}

// Follows the elements in the file's order, and gives each one's place with the first index
// fastest.
class Placement {
 public:
  explicit Placement(const NpyHeader& header) {
    std::size_t stride = 1;
    for (const std::size_t length : header.shape) {
      wheels_.push_back({length, stride});
      stride *= length;
    }
    if (!header.fortran_order) std::ranges::reverse(wheels_);
  }

  std::size_t next() {
    const std::size_t current = place_;
    for (Wheel& wheel : wheels_) {
      place_ += wheel.stride;
      if (++wheel.index < wheel.length) break;
      place_ -= wheel.length * wheel.stride;
      wheel.index = 0;
    }
    return current;
  }

 private:
  struct Wheel {
    std::size_t length, stride, index = 0;
  };
  std::vector<Wheel> wheels_;  // fastest first
  std::size_t place_ = 0;
};

}  // namespace

NpyHeader read_npy_header(const ByteStream& stream) {
  std::size_t left = stream.size;
  const auto take = [&](std::size_t count) {
    if (count > kLongestHeader) throw InputError("its header is over {} bytes", kLongestHeader);
    if (count > left) throw InputError("it is cut short in its header");
    left -= count;
    std::string bytes(count, '\0');
    stream.read(bytes.data(), count);
    return bytes;
  };
  if (left < 6 || take(6) != "\x93NUMPY") throw InputError("this is not a NumPy array");
  const int version = static_cast<unsigned char>(take(2).front());
  if (version < 1 || version > 3) throw InputError("version {} of .npy is not known", version);
  const std::string length = take(version == 1 ? 2 : 4) + std::string(2, '\0');
  const std::string literal =
      take(boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(length.data())));

  try {
    const json header = parse_python(to_utf8(literal, version == 3 ? "UTF-8" : "LATIN1"));
    return {fields_of(header.at("descr")), size_of(header.at("descr")),
            lengths_in(header.at("shape")), header.at("fortran_order"), left};
  } catch (const json::exception&) {
    throw InputError("its header is damaged");
  }
}

Array read_npy_field(const ByteStream& stream, std::size_t field) {
  const NpyHeader header = read_npy_header(stream);
  const auto& [name, type, offset] = header.fields.at(field);
  const Decoder decoder = decoder_for(type);
  if (std::ranges::count(header.fields, "|O", &NpyField::type) > 0)
    throw InputError("it is pickled, as it holds Python objects: save it without them");
  const std::size_t size = type.back() - '0';
  const bool swapped = type.front() == (std::endian::native == std::endian::little ? '>' : '<');

  std::size_t count = 1;
  for (const std::size_t length : header.shape) count = times(count, length);
  if (times(count, header.element_size) != header.data_size) {
    throw InputError("it is damaged or cut short: {} elements need {} bytes, but there are {}",
                     describe(header.shape), count * header.element_size, header.data_size);
  }

  if (!is_unpackable(1.0 * count * std::max(sizeof(double), header.element_size),
                     stream.stored_size))
    throw InputError("it {}", kUnpacksTooFar);
  Array array{header.shape, std::vector<double>(count)};
  Placement placement(header);
  const std::size_t chunk_count = 1 + kChunkBytes / header.element_size;
  std::vector<char> chunk;
  for (std::size_t done = 0; done < count; done += chunk_count) {
    chunk.resize(std::min(chunk_count, count - done) * header.element_size);
    stream.read(chunk.data(), chunk.size());
    for (std::size_t at = offset; at + size <= chunk.size(); at += header.element_size) {
      char* bytes = &chunk[at];
      if (swapped) std::reverse(bytes, bytes + size);
      array.values[placement.next()] = decoder(bytes);
    }
  }
  return array;
}

}  // namespace locres
