#include "engine/explain/listing.hpp"
#include "tests/support/support.hpp"

namespace locres {
namespace {

TEST_CASE("Text in a drawing cannot leave its label", "[listing]") {
  const std::string text = R"(a"] b -> c [label="&lt;\N)";
  const std::string escaped = R"(a\"] b -> c [label=\"&amp;lt;\\N)";
  const std::string dot = as_dot({{text, {{text, {{text, "", text, {text}}}}}}});
  check_holds(dot, "label=\"" + escaped + "\"\n");
  check_holds(dot, "\"0 " + escaped + "\" -> \"0 " + escaped + "\"\n");
  CHECK(dot.find(R"(a"])") == std::string::npos);
}

}  // namespace
}  // namespace locres
