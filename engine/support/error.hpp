#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace locres {

// A fault in what the user gave us. The programs print it and exit with status 2.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// Runs `body`, and puts `place` before the message of any InputError from it.
template <class Body>
auto blame(const std::string& place, const Body& body) {
  try {
    return body();
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  }
}

}  // namespace locres
