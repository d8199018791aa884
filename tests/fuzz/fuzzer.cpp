// For libFuzzer. LOCRES_PARSER says which.
#include <cstdint>
#include <cstdlib>

#include "engine/support/error.hpp"
#include "tests/fuzz/parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    locres::feed_parser(std::getenv("LOCRES_PARSER"), {reinterpret_cast<const char*>(data), size});
  } catch (const locres::InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is right
  }
  return 0;
}
