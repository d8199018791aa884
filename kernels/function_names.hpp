// The functions of functions.hpp by name, for problem files and messages.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/functions.hpp"

namespace locres {

inline std::string name_of(Function function) {
  std::string name;
  Functions::visit(function, [&](auto f) { name = f.name; });
  return name;
}

inline bool is_activation(Function function) {
  bool has_series = false;
  Functions::visit(function, [&](auto f) { has_series = Activation<decltype(f)>; });
  return has_series;
}

inline Function function_named(const std::string& name) {
  for (int i = 0; i < Functions::size; ++i) {
    if (name_of(Function(i)) == name) return Function(i);
  }
  throw std::invalid_argument("there is no function " + name);
}

inline std::vector<std::string> activation_names() {
  std::vector<std::string> names;
  for (int i = 0; i < Functions::size; ++i) {
    if (is_activation(Function(i))) names.push_back(name_of(Function(i)));
  }
  return names;
}

}  // namespace locres
