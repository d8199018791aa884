// Named arrays as a safetensors file: a little-endian 64-bit length, a JSON header of that length,
// and then the arrays, end to end. We store float64, which holds either precision exactly.
#pragma once

#include <map>
#include <vector>

#include "engine/files.hpp"

namespace locres {

// The version of the weights file and of the run folder around it.
inline constexpr int kFormatVersion = 1;

class WeightsFile {
 public:
  WeightsFile() = default;
  explicit WeightsFile(const Path& path);

  void put(const std::string& name, std::vector<int> dimensions, std::vector<double> values);
  void save(const Path& path) const;

  // These throw InputError, naming the file, if it has no such array.
  const std::vector<double>& get(const std::string& name) const { return find(name).values; }
  const std::vector<double>& get(const std::string& name, const std::vector<int>& dimensions) const;

  // None, if it has no such array.
  std::vector<int> dimensions(const std::string& name) const {
    return arrays_.contains(name) ? find(name).dimensions : std::vector<int>{};
  }
  std::size_t size() const { return arrays_.size(); }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  struct Entry {
    std::vector<int> dimensions;
    std::vector<double> values;  // the last index runs fastest
  };

  void parse(std::string_view bytes);
  const Entry& find(const std::string& name) const;

  Path path_;
  std::map<std::string, Entry> arrays_;
};

}  // namespace locres
