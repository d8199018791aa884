// What the fuzzer has found, in found/PARSER-WHAT.
#include "tests/fuzz/parsers.hpp"
#include "tests/support/support.hpp"
#include "tests/support/tests_folder.hpp"

namespace locres {
namespace {

TEST_CASE("Each input that once broke a parser is refused", "[parser]") {
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(tests_folder() / "fuzz/found")) {
    const std::string name = file.path().filename();
    INFO(name);
    CHECK_THROWS_AS(feed_parser(name.substr(0, name.find('-')), read_file(file)), InputError);
    ++count;
  }
  CHECK(count > 0);
}

}  // namespace
}  // namespace locres
