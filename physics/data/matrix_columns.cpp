// One matrix as a table, under names that the problem file gives.
#include "engine/support/error.hpp"
#include "physics/data/grid.hpp"

namespace locres {
namespace {

class MatrixColumns : public Source {
 public:
  MatrixColumns(std::unique_ptr<Source> matrix, const std::vector<std::string>& header)
      : matrix_(std::move(matrix)) {
    if (matrix_->labels.size() != 1) {
      throw InputError(
          R"("header" names the columns of a lone matrix, but there are {} named arrays; )"
          R"(choose among them with "columns")",
          matrix_->labels.size());
    }
    for (const std::string& name : header) labels.emplace_back(name);
    advice = R"(; these names come from "header")";
  }

  std::vector<Array> read(const std::vector<Request>& requests) override {
    const Array matrix = std::move(matrix_->read({{0, false}}).front());
    Sizes sizes = matrix.dimensions;
    if (sizes.size() < 2) sizes.resize(2, 1);
    const std::size_t width = labels.size();
    if (sizes.size() > 2 || (sizes[0] != width && sizes[1] != width)) {
      throw InputError(R"(the array is {}, but "header" names {} columns)", describe(sizes), width);
    }
    const bool upright = sizes[1] == width;
    const std::size_t rows = sizes[upright ? 0 : 1];

    std::vector<Array> columns;
    for (const Request& request : requests) {
      std::vector<double> values(rows);
      for (std::size_t i = 0; i < rows; ++i) {
        values[i] = matrix.values[upright ? request.label * rows + i : i * width + request.label];
      }
      columns.push_back({{rows}, std::move(values)});
    }
    return columns;
  }

 private:
  std::unique_ptr<Source> matrix_;
};

}  // namespace

std::unique_ptr<Source> name_columns(std::unique_ptr<Source> matrix,
                                     const std::vector<std::string>& header) {
  return std::make_unique<MatrixColumns>(std::move(matrix), header);
}

}  // namespace locres
