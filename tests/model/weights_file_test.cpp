#include "model/weights_file.hpp"

#include "tests/support/support.hpp"

namespace locres {
namespace {

const std::vector<Interval> kDomain{{0, 1}, {-2, 3}};

Parameters parameters_of(const NetworkSettings& settings) {
  Parameters parameters;
  make_network(settings, kDomain, 1, parameters);
  return parameters;
}

TEST_CASE("The four models have the paper's layers", "[model]") {
  const auto size = [](const char* kind) {
    return parameters_of({.kind = kind, .width = 30, .blocks = 3, .layers = 8, .centres = 40})
        .size();
  };
  constexpr int layer = 30 * 31, plain_ends = 30 * 3 + 31, encoder = 2 * 2 * 40 + 30 * 2 * 40;
  CHECK(size("pinn") == plain_ends + 7 * layer);
  CHECK(size("rbf") == plain_ends + encoder + 7 * layer);
  CHECK(size("resnet") == plain_ends + 6 * layer);
  CHECK(size("locres") == plain_ends + encoder + 6 * layer);
}

TEST_CASE("Weights come back exactly, and only for their own model", "[model]") {
  const TemporaryFolder folder;
  const Path file = folder / "model.safetensors";
  const Parameters parameters = parameters_of({.width = 3, .blocks = 1, .centres = 2});
  const Doubles values = parameters.initial_values(0);
  save_weights(file, parameters, values, kDomain);
  CHECK(load_weights(file, parameters, kDomain) == values);

  CHECK_REFUSED(load_weights(file, parameters_of({.width = 4, .blocks = 1, .centres = 2}), kDomain),
                "'input.weight' is F64 [3,6], but the problem needs F64 [4,6]");
  CHECK_REFUSED(load_weights(file, parameters_of({.width = 3, .blocks = 0, .centres = 2}), kDomain),
                "it has arrays that");
  CHECK_REFUSED(load_weights(file, parameters, {{0, 1}, {-2, 4}}), "another domain");

  std::string bytes = read_file(file);
  for (std::size_t size = 0; size < bytes.size(); size += 7) {
    CHECK_REFUSED(load_weights(folder.write("cut", bytes.substr(0, size)), parameters, kDomain),
                  "cut short");
  }
  bytes[bytes.find("\"1\"") + 1] = '9';
  CHECK_REFUSED(load_weights(folder.write("newer", bytes), parameters, kDomain), "it has format 9");
}

}  // namespace
}  // namespace locres
