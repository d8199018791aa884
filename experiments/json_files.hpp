// The JSON files that the programs write for themselves.
#pragma once

#include <nlohmann/json.hpp>

#include "physics/problem/setting.hpp"

namespace locres {

inline std::string pretty(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

// Null if it is missing or cut short.
inline Json read_if_whole(const Path& file) {
  const Json json = Json::parse(exists(file) ? read_file(file) : "", nullptr, false);
  return json.is_object() ? json : Json();
}

}  // namespace locres
