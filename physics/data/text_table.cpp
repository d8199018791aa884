// The rows of a text file as columns of numbers, in one pass.
#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "physics/data/formats.hpp"
#include "physics/data/number_reader.hpp"
#include "physics/data/text_file.hpp"
#include "physics/data/text_layout.hpp"

namespace locres {
namespace {

constexpr std::size_t kBytesBetweenReleases = std::size_t{1} << 24;

// A row of totals whose title is in a column that nobody reads would pass for an observation.
void check_is_not_a_summary(const Row& last, const Row& first) {
  constexpr std::array kTitles{"total", "totals", "grand total", "sum", "mean", "average"};
  for (std::size_t i = 0; i < std::min(last.cells.size(), first.cells.size()); ++i) {
    const Cell cell{last.cells[i], last.start.line, i + 1};
    const auto is_title = [&](const char* title) { return boost::iequals(cell.text, title); };
    if (cell.text != first.cells[i] && std::ranges::any_of(kTitles, is_title)) {
      throw cell.error("marks a summary, not an observation; remove the row");
    }
  }
}

class TextTable : public Source {
 public:
  TextTable(const DataFile& file, const std::vector<Wanted>& wanted)
      : file_(file.path), layout_(find_layout(file_.text(), file, wanted)), decimal_(file.decimal) {
    labels = layout_.labels;
    labels.erase(labels.begin() + layout_.width.named,
                 labels.end());  // rows may stop short of these
    advice = "; the names come from " + header();
  }

  std::vector<Array> read(const std::vector<Request>& requests) override {
    std::vector<Array> columns(requests.size());
    NumberReader numbers(decimal_, layout_.separator);
    RowReader rows(file_.text(), layout_.separator, layout_.first_row);
    Row row, first, last;
    std::size_t released = 0;
    while (rows.next(row)) {
      if (row.is_comment) continue;
      check_width(row);
      if (std::ranges::all_of(requests, [&](Request r) { return row.cells[r.label].empty(); })) {
        continue;
      }
      for (std::size_t i = 0; i < requests.size(); ++i) {
        columns[i].values.push_back(read_cell(numbers, row, requests[i]));
      }
      if (row.start.offset - released > kBytesBetweenReleases) {
        file_.release_pages();
        released = row.start.offset;
      }
      if (first.cells.empty()) first = row;
      std::swap(row, last);
    }
    check_is_not_a_summary(last, first);
    numbers.finish();
    for (Array& column : columns) column.dimensions = {column.values.size()};
    return columns;
  }

 private:
  std::string header() const {
    if (layout_.header_line == 0) return R"("header")";
    return fmt::format("the header on line {}", layout_.header_line);
  }

  void check_width(const Row& row) const {
    if (layout_.width.fits(row)) return;
    throw InputError("line {}: the row that starts with '{:.40}' has a width of {}, but {} has {}",
                     row.start.line, row.cells.front(), row.cells.size(), header(),
                     layout_.width.named);
  }

  double read_cell(NumberReader& numbers, const Row& row, Request request) const {
    const Cell cell{row.cells[request.label], row.start.line, request.label + 1};
    const double value = numbers.read(cell);
    if (request.is_coordinate && std::isnan(value)) {
      throw cell.error(
          fmt::format("leaves the coordinate '{}' without a value", labels[request.label].name));
    }
    return value;
  }

  TextFile file_;
  TextLayout layout_;
  char decimal_;
};

}  // namespace

std::unique_ptr<Source> open_text(const DataFile& file, const Query& query) {
  return std::make_unique<TextTable>(file, query.all());
}

}  // namespace locres
