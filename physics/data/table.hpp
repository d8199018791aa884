// A data file as named arrays, whatever its format.
#pragma once

#include <map>
#include <vector>

#include "engine/files.hpp"

namespace locres {

struct Array {
  std::vector<std::size_t> dimensions;
  std::vector<double> values;  // the first index runs fastest, as in MATLAB; NaN where empty
  std::string fault;           // why it cannot be used, which matters only if it is asked for
};

using Table = std::map<std::string, Array>;

Table read_csv(const Path& path);
Table read_mat(const Path& path);

inline Table read_table(const Path& path) {
  const Path extension = path.extension();
  return extension == ".mat" || extension == ".MAT" ? read_mat(path) : read_csv(path);
}

}  // namespace locres
