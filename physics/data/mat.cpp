// MATLAB files, through matio.
#include <matio.h>

#include <memory>
#include <span>
#include <utility>

#include "engine/error.hpp"
#include "physics/table.hpp"

namespace locres {
namespace {

// matio reports a damaged file only to its log, and carries on with what it has.
thread_local std::string complaint;

template <class T>
std::vector<double> widen(const matvar_t& variable) {
  const std::span values(static_cast<const T*>(variable.data), variable.nbytes / sizeof(T));
  return {values.begin(), values.end()};
}

Array to_array(const matvar_t& variable) {
  Array array{
      {variable.dims, variable.dims + variable.rank}, {}, "it is not an array of real numbers"};
  if (variable.isComplex != 0 || variable.data == nullptr) return array;
  switch (variable.class_type) {
    case MAT_C_DOUBLE: array.values = widen<double>(variable); break;
    case MAT_C_SINGLE: array.values = widen<float>(variable); break;
    case MAT_C_INT8: array.values = widen<std::int8_t>(variable); break;
    case MAT_C_UINT8: array.values = widen<std::uint8_t>(variable); break;
    case MAT_C_INT16: array.values = widen<std::int16_t>(variable); break;
    case MAT_C_UINT16: array.values = widen<std::uint16_t>(variable); break;
    case MAT_C_INT32: array.values = widen<std::int32_t>(variable); break;
    case MAT_C_UINT32: array.values = widen<std::uint32_t>(variable); break;
    case MAT_C_INT64: array.values = widen<std::int64_t>(variable); break;
    case MAT_C_UINT64: array.values = widen<std::uint64_t>(variable); break;
    default: break;
  }
  if (!array.values.empty()) array.fault.clear();
  return array;
}

}  // namespace

Table read_mat(const Path& path) {
  require_readable(path);
  complaint.clear();
  Mat_LogInitFunc("locres", [](int /*level*/, char* message) { complaint = message; });
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY),
                                                          Mat_Close);
  if (!file) throw InputError("{}: this is not a MATLAB file", path.string());

  Table table;
  using Variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;
  while (const Variable variable{Mat_VarReadNext(file.get()), Mat_VarFree}) {
    if (variable->name == nullptr) continue;
    Array& array = table[variable->name] = to_array(*variable);
    if (!complaint.empty())
      array.fault = "it is damaged or cut short: " + std::exchange(complaint, {});
  }
  if (!complaint.empty()) {
    throw InputError("{}: the file is damaged or cut short: {}", path.string(), complaint);
  }
  return table;
}

}  // namespace locres
