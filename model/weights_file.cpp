#include "model/weights_file.hpp"

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "engine/error.hpp"

namespace locres {
namespace {

static_assert(std::endian::native == std::endian::little);

using Json = nlohmann::ordered_json;
using Length = std::uint64_t;

// The input scaling is stored after the parameters, as one more array.
Parameters with_scaling(Parameters parameters, const std::vector<Interval>& domain) {
  parameters.add({"scaling.domain", {static_cast<int>(domain.size()), 2}});
  return parameters;
}

std::vector<double> bounds_of(const std::vector<Interval>& domain) {
  std::vector<double> bounds;
  for (const auto& [lower, upper] : domain) bounds.insert(bounds.end(), {lower, upper});
  return bounds;
}

std::vector<double> read_arrays(std::string_view bytes, const Parameters& arrays) {
  Length length = 0;
  if (bytes.size() >= sizeof length) std::memcpy(&length, bytes.data(), sizeof length);
  if (length == 0 || length > bytes.size() - sizeof length) {
    throw std::runtime_error("it is cut short, or is not a safetensors file");
  }
  const Json header = Json::parse(bytes.substr(sizeof length, length));
  const std::string_view data = bytes.substr(sizeof length + length);

  const std::string version = header.at("__metadata__").at("locres_format");
  if (version != std::to_string(kFormatVersion)) {
    throw InputError("it has format {}, and this locres reads format {}", version, kFormatVersion);
  }
  std::vector<double> values(arrays.size());
  for (const Parameter& array : arrays.list()) {
    if (!header.contains(array.name)) throw InputError("it has no array '{}'", array.name);
    const Json& entry = header[array.name];
    if (entry.at("dtype") != "F64" || entry.at("shape") != Json(array.dimensions)) {
      throw InputError("'{}' is {} {}, but the problem needs F64 {}", array.name,
                       entry["dtype"].get<std::string>(), entry.at("shape").dump(),
                       Json(array.dimensions).dump());
    }
    const Length begin = entry.at("data_offsets").at(0), end = entry.at("data_offsets").at(1);
    if (begin > end || end > data.size() || end - begin != array.size() * sizeof(double)) {
      throw InputError("'{}' is cut short", array.name);
    }
    std::memcpy(&values[array.offset], data.data() + begin, end - begin);
  }
  if (header.size() != arrays.list().size() + 1) {
    throw InputError("it has arrays that the problem's model does not");
  }
  return values;
}

}  // namespace

void save_weights(const Path& path, const Parameters& parameters, std::vector<double> values,
                  const std::vector<Interval>& domain) {
  for (const double bound : bounds_of(domain)) values.push_back(bound);
  Json header = {{"__metadata__", {{"locres_format", std::to_string(kFormatVersion)}}}};
  const Parameters arrays = with_scaling(parameters, domain);
  for (const Parameter& array : arrays.list()) {
    const Length begin = array.offset * sizeof(double), end = begin + array.size() * sizeof(double);
    header[array.name] = {
        {"dtype", "F64"}, {"shape", array.dimensions}, {"data_offsets", {begin, end}}};
  }
  std::string text = header.dump();
  text.resize(round_up(text.size(), sizeof(double)), ' ');  // aligns the arrays
  const Length length = text.size();

  std::string bytes(reinterpret_cast<const char*>(&length), sizeof length);
  bytes += text;
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
  write_file(path, bytes);
}

std::vector<double> load_weights(const Path& path, const Parameters& parameters,
                                 const std::vector<Interval>& domain) {
  const std::string bytes = read_file(path);
  try {
    std::vector<double> values = read_arrays(bytes, with_scaling(parameters, domain));
    if (std::vector(values.begin() + parameters.size(), values.end()) != bounds_of(domain)) {
      throw InputError("it was trained on another domain than the problem's");
    }
    values.resize(parameters.size());
    return values;
  } catch (const std::exception& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

}  // namespace locres
