#pragma once

#include <cstdlib>

#include "engine/support/files.hpp"

namespace locres {

// Where the tests' own files are. A packed gpu-check brings a copy of them.
inline Path tests_folder() {
  const char* copy = std::getenv("LOCRES_TESTS_FOLDER");
  return copy != nullptr ? copy : LOCRES_TESTS_FOLDER;
}

}  // namespace locres
