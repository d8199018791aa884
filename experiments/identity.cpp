#include "experiments/identity.hpp"

#include <nlohmann/json.hpp>

namespace locres {
namespace {

void replace_files(Json& json, const Path& folder, std::map<Path, std::string>& known) {
  for (auto& [key, value] : json.items()) {
    if (value.is_structured()) replace_files(value, folder, known);
    if (!value.is_string() || (key != "file" && key != "polygon" && key != "from")) continue;
    const Path file = folder / value.get<std::string>();
    if (std::error_code unreadable; !is_regular_file(file, unreadable)) continue;
    if (!known.contains(file)) known[file] = fmt::format("checksum {:08x}", checksum_of_file(file));
    value = known[file];
  }
}

std::string briefly(const Json& json, const Json::json_pointer& place) {
  return json.contains(place) ? fmt::format("{:.200}", json[place].dump()) : "unset";
}

}  // namespace

Json identity_of(Json problem, const Path& folder) {
  std::map<Path, std::string> known;
  replace_files(problem, folder, known);
  // Elsewhere, the order of an object's keys means nothing.
  for (const std::string group : {"domain", "parameters", "unknowns"}) {
    const Json members = problem.value(group, Json::object());
    std::string order;
    for (const auto& [name, unused] : members.items()) order += (order.empty() ? "" : ", ") + name;
    problem["the order of " + group] = order;
  }
  return Json::parse(pretty(problem));  // as it will be once stored
}

std::string first_difference(const Json& then, const Json& now, const Json& problem) {
  const Json changes = Json::diff(then, now);
  if (changes.empty()) return "";
  std::string path = changes[0]["path"];
  if (path.ends_with("/-")) path.resize(path.size() - 2);  // a list has grown
  const Json::json_pointer place(path);
  const std::string was = briefly(then, place), is = briefly(now, place);
  if (was.starts_with("\"checksum") && is.starts_with("\"checksum") && problem.contains(place))
    return fmt::format("the contents of {} have changed", problem[place].get<std::string>());
  std::ranges::replace(path, '/', '.');
  return fmt::format("{} was {}, and is now {}", path.empty() ? "it" : path.substr(1), was, is);
}

std::string pretty(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace locres
