// Text as rows of cells, quoted as in RFC 4180.
#pragma once

#include <string_view>
#include <vector>

namespace locres {

struct Position {
  std::size_t offset = 0;
  std::size_t line = 1;
};

struct Row {
  Position start;
  bool is_comment = false;              // it starts with # or %, which the cells leave out
  std::vector<std::string_view> cells;  // without their quotes and the spaces around them

  std::size_t filled_width() const;  // up to the last cell that is not empty
};

class RowReader {
 public:
  // A space as the separator stands for any run of spaces and tabs.
  RowReader(std::string_view text, char separator, Position start = {})
      : text_(text), separator_(separator), at_(start.offset), line_(start.line) {}

  // Passes over blank rows and ruled lines. False at the end of the text.
  bool next(Row& row);

 private:
  bool ends_line(std::size_t at) const;
  bool ends_cell(std::size_t at) const;
  std::size_t after_spaces(std::size_t at) const;
  std::size_t closing_quote() const;

  bool take_comment_mark();
  std::string_view take_cell();
  void take_row(Row& row);

  std::string_view text_;
  char separator_;
  std::size_t at_;
  std::size_t line_;
};

}  // namespace locres
