// Prints what read_records finds, a record to a line, for comparing with other readers:
//   read-columns FILE x,t u,v? [header=x,t,u] [axes=1,0] [decimal=,]
// A question mark makes a name optional.
#include <fmt/format.h>

#include <boost/algorithm/string.hpp>

#include "engine/support/error.hpp"
#include "physics/data/records.hpp"

namespace locres {
namespace {

std::vector<std::string> split(const std::string& list) {
  std::vector<std::string> items;
  if (!list.empty()) boost::split(items, list, [](char c) { return c == ','; });
  return items;
}

std::vector<Wanted> wanted_from(const std::string& list) {
  std::vector<Wanted> wanted;
  for (const std::string& name : split(list)) {
    wanted.push_back({boost::erase_last_copy(name, "?"), !name.ends_with('?')});
  }
  return wanted;
}

void print_records(const std::vector<std::string>& arguments) {
  DataFile file;
  file.path = arguments.at(1);
  for (std::size_t i = 4; i < arguments.size(); ++i) {
    const std::string value = arguments[i].substr(arguments[i].find('=') + 1);
    if (arguments[i].starts_with("header=")) file.header = split(value);
    if (arguments[i].starts_with("decimal=")) file.decimal = value.at(0);
    if (arguments[i].starts_with("axes=")) {
      for (const std::string& axis : split(value)) file.axes.push_back(std::stoi(axis));
    }
  }
  const Records records =
      read_records(file, wanted_from(arguments.at(2)), wanted_from(arguments.at(3)));
  for (std::size_t i = 0; i < records.count; ++i) {
    for (const auto* columns : {&records.coordinates, &records.quantities}) {
      for (const Column& column : *columns) {
        if (column.found()) fmt::print("{} ", column[i]);
      }
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace locres

int main(int count, char** arguments) {
  try {
    locres::print_records({arguments, arguments + count});
  } catch (const locres::InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
