#include <matio.h>

#include "experiments/cole_hopf.hpp"
#include "tests/support/support.hpp"

namespace locres {
namespace {

Samples read(const Path& file, const std::string& more = "") {
  const Problem problem = problem_from(fmt::format(
      R"({{"domain": {{"x": [-1, 1], "t": [0, 1]}}, "fields": ["u", "v"], "equations": ["u_t = v"],
           "data": [{{"file": "{}"{}}}]}})",
      file.string(), more));
  return read_samples(problem.data.front().source, problem.domain);
}

struct Variable {
  const char* name;
  std::vector<std::size_t> dimensions;
  Doubles values;
};

Path write_mat(const Path& path, std::vector<Variable> variables, mat_ft version = MAT_FT_MAT5,
               matio_compression compression = MAT_COMPRESSION_NONE) {
  mat_t* file = Mat_CreateVer(path.c_str(), nullptr, version);
  for (auto& [name, dimensions, values] : variables) {
    matvar_t* variable =
        Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, static_cast<int>(dimensions.size()),
                      dimensions.data(), values.data(), 0);
    Mat_VarWrite(file, variable, compression);
    Mat_VarFree(variable);
  }
  Mat_Close(file);
  return path;
}

const Variable kX{"x", {3, 1}, {-1, 0, 1}}, kT{"t", {1, 2}, {0, 0.5}},
    kU{"u", {3, 2}, {-1, 0, 1, 4, 5, 6}};

void check_is_x_plus_ten_t(const Samples& samples, int count) {
  REQUIRE(samples.count == count);
  for (std::size_t i = 0; i < samples.values.size(); ++i) {
    CHECK(samples.values[i] == samples.coordinates[2 * i] + 10 * samples.coordinates[2 * i + 1]);
  }
}

TEST_CASE("MATLAB grids load in either orientation, and as meshes", "[data]") {
  const TemporaryFolder folder;
  const Path file = folder / "a.mat";
  check_is_x_plus_ten_t(read(write_mat(file, {kX, kT, kU})), 6);
  check_is_x_plus_ten_t(read(write_mat(file, {kX, kT, kU}, MAT_FT_MAT5, MAT_COMPRESSION_ZLIB)), 6);
  check_is_x_plus_ten_t(read(write_mat(file, {kX, kT, kU}, MAT_FT_MAT73)), 6);
  check_is_x_plus_ten_t(read(write_mat(file, {kX, kT, {"w", {2, 3}, {-1, 4, 0, 5, 1, 6}}}),
                             R"(, "columns": {"u": "w"})"),
                        6);
  check_is_x_plus_ten_t(read(write_mat(file, {{"x", {3, 2}, {-1, 0, 1, -1, 0, 1}},
                                              {"t", {3, 2}, {0, 0, 0, 0.5, 0.5, 0.5}},
                                              kU})),
                        6);
}

TEST_CASE("A square array's orientation must be stated", "[data]") {
  const TemporaryFolder folder;
  const Path file =
      write_mat(folder / "a.mat", {{"x", {2, 1}, {0, 1}}, kT, {"u", {2, 2}, {0, 5, 1, 6}}});
  CHECK_REFUSED(read(file),
                R"(orientation is ambiguous; name its dimensions in order, as in "axes")");
  check_is_x_plus_ten_t(read(file, R"(, "axes": ["t", "x"])"), 4);
}

TEST_CASE("Bad MATLAB files are refused", "[data]") {
  const TemporaryFolder folder;
  CHECK_REFUSED(read(folder / "absent.mat"), "data[0]: cannot read");
  CHECK_REFUSED(read(folder.write("text.mat", "x,t,u\n")), "text.mat: ");
  CHECK_REFUSED(read(write_mat(folder / "a.mat", {kX, kU})), "there is no column 't'");
  CHECK_REFUSED(read(write_mat(folder / "a.mat", {kX, kT, {"u", {2, 2}, {0, 0, 0, 0}}})),
                "2 × 2 values does not fit");

  for (const matio_compression compression : {MAT_COMPRESSION_NONE, MAT_COMPRESSION_ZLIB}) {
    const std::string whole =
        read_file(write_mat(folder / "a.mat", {kX, kT, kU}, MAT_FT_MAT5, compression));
    for (std::size_t size = 0; size < whole.size(); ++size) {
      INFO(size << " of " << whole.size() << " bytes");
      CHECK_REFUSED(read(folder.write("cut.mat", whole.substr(0, size))), "cut.mat: ");
    }
  }
}

TEST_CASE("CSV reads the same however it was saved", "[data]") {
  const TemporaryFolder folder;
  const std::string text =
      GENERATE("x,t,u\n0.5,0,0.5\n1,1,11\n", "\xEF\xBB\xBFx,t,u\r\n0.5,0,0.5\r\n1,1,11",
               "\"x\", \"t\", \"u\"\n\n 5e-1, 0, +.5\n,,\n1,1,\"11\"\n\n",
               "note,u,t,x\n\"a, \"\"b\"\"\nc\",0.5,0,0.5\nplain,11,1,1\n");
  check_is_x_plus_ten_t(read(folder.write("a.csv", text)), 2);
}

TEST_CASE("Empty cells are not observed, and rows outside the domain are counted", "[data]") {
  const TemporaryFolder folder;
  const Samples samples =
      read(folder.write("a.csv", "x,t,u,v\n0,0,1,\n0,1,NaN,2\n5,0,1,1\n1,1,,\n"));
  CHECK(samples.count == 2);
  CHECK(samples.outside == 1);
  CHECK((samples.values[0] == 1 && std::isnan(samples.values[1]) && std::isnan(samples.values[2])));
}

TEST_CASE("Bad CSV is refused with its line and cause", "[data]") {
  const TemporaryFolder folder;
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"x,t,u\n0,0,1\n\n0,1,1.2.3\n", "a.csv: 'u': line 4, column 3: '1.2.3' is not a number"},
      {"x,t,u\n0,0\n", "line 2: there are 2 cells here, but 3 in the header"},
      {"x;t;u\n0;0;1,5\n", "not semicolons"},
      {"x,t,u\n0,0,\"1\n", "a quote is never closed"},
      {"x,t,U\n0,0,1\n", "there is no column 'u'; did you mean 'U'?"},
      {"x,t,u,V\n0,0,1,1\n", "there is no column 'v'; did you mean 'V'?"},
      {"x,t,u,u\n0,0,1,2\n", "two columns have this name"},
      {"x,t,u\n0,,1\n", "'t' has no value in data row 1"},
      {"x,t,u\n9,0,1\n", "inside the domain"},
      {"x,t,u\n", "no rows"},
  }));
  const Path file = folder.write("a.csv", text);
  CHECK_REFUSED(read(file), message);
}

TEST_CASE("The Cole-Hopf formula starts from the sine and solves Burgers' equation", "[data]") {
  using std::numbers::pi;
  for (const double x : {-0.8, -0.02, 0.005, 0.4}) {
    CHECK_CLOSE(Doubles{cole_hopf(x, 0)}, Doubles{-std::sin(pi * x)}, 1e-13);
    const double t = 0.7, h = 1e-5, u = cole_hopf(x, t), left = cole_hopf(x - h, t),
                 right = cole_hopf(x + h, t);
    const double u_t = (cole_hopf(x, t + h) - cole_hopf(x, t - h)) / (2 * h);
    CHECK_CLOSE(Doubles{u_t - 0.01 / pi * (left - 2 * u + right) / (h * h)},
                Doubles{-u * (right - left) / (2 * h)}, 1e-5);
  }
}

TEST_CASE("The Cole-Hopf formula matches Raissi's file", "[public_data]") {
  const char* folder = std::getenv("LOCRES_DATA");
  if (folder == nullptr)
    return fmt::print("SKIPPED: set LOCRES_DATA to a folder with burgers_shock.mat\n");
  const Samples samples = read(Path(folder) / "burgers_shock.mat", R"(, "columns": {"u": "usol"})");
  REQUIRE(samples.count == 25'600);
  Doubles exact;
  for (std::size_t i = 0; i < samples.coordinates.size(); i += 2) {
    exact.push_back(cole_hopf(samples.coordinates[i], samples.coordinates[i + 1]));
  }
  CHECK_CLOSE(samples.values, exact, 1e-10);
}

}  // namespace
}  // namespace locres
