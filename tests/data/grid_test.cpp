// Grids and meshes, in MATLAB files. test_against_numpy.py has NumPy's formats.
#include <matio.h>

#include <cmath>

#include "physics/data/records.hpp"
#include "tests/support/support.hpp"

namespace locres {
namespace {

struct Variable {
  const char* name;
  std::vector<std::size_t> dimensions;
  std::vector<double> values;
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

Records read(const Path& path, const std::vector<int>& axes = {}) {
  return read_records({path, {}, '\0', axes}, {{"x"}, {"t"}, {"nu", false}}, {{"u"}, {"v", false}});
}

Records read_variables(const std::vector<Variable>& variables, const std::vector<int>& axes = {}) {
  const TemporaryFolder folder;
  return read(write_mat(folder / "a.mat", variables), axes);
}

const Variable kX{"x", {3, 1}, {-1, 0, 1}}, kT{"t", {1, 2}, {0, 0.5}},
    kU{"u", {3, 2}, {-1, 0, 1, 4, 5, 6}};

void check_is_x_plus_ten_t(const Records& records, std::size_t count) {
  REQUIRE(records.count == count);
  for (std::size_t i = 0; i < count; ++i) {
    CHECK(records.quantities[0][i] == records.coordinates[0][i] + 10 * records.coordinates[1][i]);
  }
}

TEST_CASE("Every version of MATLAB's format loads", "[data]") {
  const TemporaryFolder folder;
  const mat_ft version = GENERATE(MAT_FT_MAT4, MAT_FT_MAT5, MAT_FT_MAT73);
  const matio_compression compression = GENERATE(MAT_COMPRESSION_NONE, MAT_COMPRESSION_ZLIB);
  check_is_x_plus_ten_t(read(write_mat(folder / "a.MAT", {kX, kT, kU}, version, compression)), 6);
}

TEST_CASE("Grids load in either orientation, as meshes, and at one time", "[data]") {
  check_is_x_plus_ten_t(read_variables({kX, kT, {"u", {2, 3}, {-1, 4, 0, 5, 1, 6}}}), 6);
  check_is_x_plus_ten_t(
      read_variables(
          {{"x", {3, 2}, {-1, 0, 1, -1, 0, 1}}, {"t", {3, 2}, {0, 0, 0, 0.5, 0.5, 0.5}}, kU}),
      6);
  check_is_x_plus_ten_t(read_variables({kX, {"t", {1, 1}, {0.5}}, {"u", {1, 3}, {4, 5, 6}}}), 3);
}

TEST_CASE("A square array's orientation must be stated", "[data]") {
  const std::vector<Variable> square{{"x", {2, 1}, {0, 1}}, kT, {"u", {2, 2}, {0, 5, 1, 6}}};
  CHECK_REFUSED(read_variables(square),
                R"(orientation is ambiguous; name its dimensions in order, as in "axes")");
  check_is_x_plus_ten_t(read_variables(square, {1, 0}), 4);
  check_is_x_plus_ten_t(read_variables(square, {1, 2, 0}), 4);  // nu is absent
  CHECK_REFUSED(read_variables(square, {1}), R"("axes" must name each of them once)");
  CHECK_REFUSED(read_variables({kX, kT, kU}, {1, 0}), R"(the order that "axes" gives)");
}

TEST_CASE("Arrays that do not make records are refused", "[data]") {
  CHECK_REFUSED(read_variables({kX, kU}), "a.mat: there is no column 't'");
  CHECK_REFUSED(read_variables({kX, kT, {"u", {2, 2}, {0, 0, 0, 0}}}),
                "2 × 2 values does not fit the coordinates 'x' (3), 't' (2)");
  CHECK_REFUSED(read_variables({kX, kT, kU, {"v", {2, 3}, kU.values}}), "differ in shape");
  CHECK_REFUSED(read_variables({kX, {"t", {1, 2}, {0, NAN}}, kU}), "'t': element 2 of 2 is NaN");
  CHECK_REFUSED(read_variables({kX, kT, {"u", {1, 1}, {INFINITY}}}), "is infinite");
  CHECK_REFUSED(read_variables({kX, kT, {"u", {0, 0}, {}}}), "'u' is empty");
}

TEST_CASE("Damaged MATLAB files are refused", "[data]") {
  const TemporaryFolder folder;
  CHECK_REFUSED(read(folder / "absent.mat"), "cannot read");
  CHECK_REFUSED(read(folder.write("text.mat", "x,t,u\n")), "text.mat: ");

  const auto saved = [&](mat_ft version, matio_compression compression) {
    return read_file(write_mat(folder / "a.mat", {kX, kT, kU}, version, compression));
  };
  const std::string plain = saved(MAT_FT_MAT5, MAT_COMPRESSION_NONE),
                    compressed = saved(MAT_FT_MAT5, MAT_COMPRESSION_ZLIB);
  for (const std::string& whole : {plain, compressed, saved(MAT_FT_MAT73, MAT_COMPRESSION_NONE)}) {
    for (std::size_t size = 0; size < whole.size(); size += 1 + whole.size() / 500) {
      INFO(size << " of " << whole.size() << " bytes");
      CHECK_REFUSED(read(folder.write("cut.mat", whole.substr(0, size))), "cut.mat: ");
    }
  }

  std::string flipped = compressed;
  flipped[flipped.size() - 8] ^= 1;
  CHECK_REFUSED(read(folder.write("flipped.mat", flipped)), "fails its checksum");

  std::string boastful = plain;
  boastful[163] = 0x7F;  // the highest byte of x's length
  CHECK_REFUSED(read(folder.write("huge.mat", boastful)), "values do not fit its shape");
}

}  // namespace
}  // namespace locres
