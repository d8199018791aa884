// Comma-separated values under a header line, as in RFC 4180.
#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <limits>

#include "engine/error.hpp"
#include "physics/table.hpp"

namespace locres {
namespace {

// Takes one record off the front of `text`, and counts the lines that it spans.
void read_record(std::string_view& text, std::vector<std::string>& cells, int& line) {
  cells.assign(1, {});
  bool quoted = false;
  std::size_t i = 0;
  for (; i < text.size() && (quoted || (text[i] != '\n' && text[i] != '\r')); ++i) {
    if (text[i] == '\n') ++line;
    if (text[i] == '"') {
      if (!quoted && i > 0 && text[i - 1] == '"') cells.back() += '"';
      quoted = !quoted;
    } else if (text[i] == ',' && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += text[i];
    }
  }
  if (quoted) throw InputError("a quote is never closed");
  text.remove_prefix(std::min(text.size(), i + (text.substr(i, 2) == "\r\n" ? 2 : 1)));
  ++line;
  for (std::string& cell : cells)
    boost::trim_if(cell, [](char c) { return c == ' ' || c == '\t'; });
}

bool parse_number(std::string_view cell, double& value) {
  value = std::numeric_limits<double>::quiet_NaN();
  if (cell.empty()) return true;
  if (cell.starts_with('+')) cell.remove_prefix(1);
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  return error == std::errc() && end == cell.data() + cell.size() && !std::isinf(value);
}

}  // namespace

Table read_csv(const Path& path) {
  const std::string bytes = read_file(path);
  std::string_view text = bytes;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);  // Excel's byte-order mark
  if (text.find('\0') != std::string_view::npos) {
    throw InputError("{}: this is not UTF-8 text; save it as CSV UTF-8", path.string());
  }

  std::vector<std::string> header, cells;
  std::vector<Array> columns;
  for (int line = 1, next_line = 1; !text.empty(); line = next_line) {
    try {
      read_record(text, cells, next_line);
      if (std::ranges::all_of(cells, &std::string::empty)) continue;
      if (header.empty()) {
        if (cells.size() == 1 && cells[0].find_first_of(";\t") != std::string::npos) {
          throw InputError("separate the columns with commas, not semicolons or tabs");
        }
        header = cells;
        columns.resize(header.size());
        continue;
      }
      if (cells.size() != header.size()) {
        throw InputError(
            "there are {} cells here, but {} in the header, which must be the first line",
            cells.size(), header.size());
      }
    } catch (const InputError& error) {
      throw InputError("{}: line {}: {}", path.string(), line, error.what());
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!parse_number(cells[i], columns[i].values.emplace_back()) && columns[i].fault.empty()) {
        columns[i].fault =
            fmt::format("line {}, column {}: '{:.40}' is not a number", line, i + 1, cells[i]);
      }
    }
  }
  if (columns.empty() || columns.front().values.empty()) {
    throw InputError("{}: there are no rows of numbers under a header", path.string());
  }

  Table table;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].dimensions = {columns[i].values.size()};
    const auto [entry, is_new] = table.try_emplace(header[i], std::move(columns[i]));
    if (!is_new) entry->second.fault = "two columns have this name";
  }
  return table;
}

}  // namespace locres
