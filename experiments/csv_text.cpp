#include "experiments/csv_text.hpp"

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>

namespace locres {

std::string csv_cell(std::string text) {
  boost::trim(text);
  if (text.find_first_of("=+-@") == 0) text.insert(0, 1, '(').push_back(')');
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string csv_header(const std::vector<std::string>& names) {
  std::string line;
  for (const std::string& name : names) line += csv_cell(name) + ',';
  line.back() = '\n';
  return line;
}

std::string csv_rows(std::size_t count, std::initializer_list<std::span<const double>> blocks) {
  std::string text;
  std::array<char, 32> digits{};
  for (std::size_t row = 0; row < count; ++row) {
    for (const std::span<const double> block : blocks) {
      const std::size_t width = block.size() / count;
      for (const double value : block.subspan(row * width, width)) {
        text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
        text += ',';
      }
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace locres
