#include "model/weights_file.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "engine/error.hpp"
#include "kernels/portable.hpp"

namespace locres {
namespace {

static_assert(std::endian::native == std::endian::little);

using Json = nlohmann::ordered_json;
using Length = std::uint64_t;

}  // namespace

WeightsFile::WeightsFile(const Path& path) : path_(path) {
  const std::string bytes = read_file(path);
  try {
    parse(bytes);
  } catch (const Json::exception& error) {
    fail(fmt::format("its header is damaged: {}", error.what()));
  }
}

void WeightsFile::parse(std::string_view bytes) {
  Length length = 0;
  if (bytes.size() >= sizeof length) std::memcpy(&length, bytes.data(), sizeof length);
  if (length == 0 || length > bytes.size() - sizeof length) {
    fail("it is cut short, or is not a safetensors file");
  }
  Json header = Json::parse(bytes.substr(sizeof length, length));
  const std::string_view data = bytes.substr(sizeof length + length);

  const std::string version = header.at("__metadata__").at("locres_format");
  if (version != std::to_string(kFormatVersion)) {
    fail(fmt::format("it has format {}, and this locres reads format {}", version, kFormatVersion));
  }
  header.erase("__metadata__");
  for (const auto& item : header.items()) {
    const Json& entry = item.value();
    const std::vector<int> dimensions = entry.at("shape");
    const Length begin = entry.at("data_offsets").at(0), end = entry.at("data_offsets").at(1);
    double size = sizeof(double);
    for (const int dimension : dimensions) size *= dimension;
    if (entry.at("dtype") != "F64") fail(fmt::format("'{}' is not float64", item.key()));
    if (begin >= end || end > data.size() || static_cast<double>(end - begin) != size) {
      fail(fmt::format("'{}' is cut short", item.key()));
    }
    std::vector<double> values((end - begin) / sizeof(double));
    std::memcpy(values.data(), data.data() + begin, end - begin);
    put(item.key(), dimensions, std::move(values));
  }
}

void WeightsFile::put(const std::string& name, std::vector<int> dimensions,
                      std::vector<double> values) {
  arrays_[name] = {std::move(dimensions), std::move(values)};
}

void WeightsFile::save(const Path& path) const {
  Json header = {{"__metadata__", {{"locres_format", std::to_string(kFormatVersion)}}}};
  std::string data;
  for (const auto& [name, array] : arrays_) {
    const Length begin = data.size();
    data.append(reinterpret_cast<const char*>(array.values.data()),
                array.values.size() * sizeof(double));
    header[name] = {
        {"dtype", "F64"}, {"shape", array.dimensions}, {"data_offsets", {begin, data.size()}}};
  }
  std::string text = header.dump();
  text.resize(round_up(text.size(), sizeof(double)), ' ');  // aligns the arrays
  const Length length = text.size();
  write_file(path,
             std::string(reinterpret_cast<const char*>(&length), sizeof length) + text + data);
}

const WeightsFile::Entry& WeightsFile::find(const std::string& name) const {
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) fail(fmt::format("it has no array '{}'", name));
  return found->second;
}

const std::vector<double>& WeightsFile::get(const std::string& name,
                                            const std::vector<int>& dimensions) const {
  const Entry& entry = find(name);
  if (entry.dimensions != dimensions) {
    fail(fmt::format("'{}' has shape {}, but the problem needs {}", name, entry.dimensions,
                     dimensions));
  }
  return entry.values;
}

void WeightsFile::fail(const std::string& cause) const {
  throw InputError("{}: {}", path_.string(), cause);
}

}  // namespace locres
