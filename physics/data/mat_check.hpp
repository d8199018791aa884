// Checks a MATLAB file before matio reads it. matio trusts each size that the file states, ignores
// checksums, and follows nested cells until the stack overflows.
#pragma once

#include <string>
#include <vector>

#include "engine/support/error.hpp"

namespace locres {

InputError damaged_mat(std::string_view how);

// A variable that cannot be read, which does no harm unless it is wanted.
struct Refusal {
  std::string name;
  std::string cause = "is not a full array of real numbers";

  InputError error() const { return InputError("'{}' {}", name, cause); }
};

struct MatContents {
  std::vector<Refusal> others;            // such as cells, structs and text
  std::vector<std::string_view> numeric;  // the pieces of a file without those
};

// Throws InputError if an array of numbers is damaged. Version 7.3 is left to the HDF5 library.
MatContents check_mat(std::string_view file);

}  // namespace locres
