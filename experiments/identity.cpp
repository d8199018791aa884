#include "experiments/identity.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "experiments/json_files.hpp"

namespace locres {
namespace {

class Identifier {
 public:
  explicit Identifier(Path folder) : folder_(std::move(folder)) {}

  void visit(Json& json) {
    // A column may be a .npy file beside the main one.
    if (json.contains("columns") && json.value("file", Json()).is_string()) {
      const Path beside = (folder_ / json["file"].get<std::string>()).parent_path();
      for (Json& column : json["columns"]) {
        if (column.is_string() && boost::iends_with(column.get<std::string>(), ".npy"))
          replace_file(column, beside);
      }
    }
    for (auto& [key, value] : json.items()) {
      if (value.is_object() && kOrdered.contains(key)) {
        for (const auto& [name, unused] : value.items()) orders[key].push_back(name);
      }
      if (value.is_structured()) visit(value);
      if (value.is_string() && (key == "file" || key == "from")) replace_file(value, folder_);
    }
  }

  Json orders;

 private:
  // Elsewhere, the order of an object's keys means nothing.
  static inline const std::set<std::string> kOrdered{"domain", "parameters", "unknowns",
                                                     "let",    "columns",    "exact"};

  void replace_file(Json& name, const Path& folder) {
    const Path file = folder / name.get<std::string>();
    if (std::error_code unreadable; !is_regular_file(file, unreadable)) return;
    if (!sums_.contains(file)) sums_[file] = checksum_of_file(file);
    name = fmt::format("checksum {:08x}", sums_[file]);
  }

  Path folder_;
  std::map<Path, std::uint32_t> sums_;
};

std::string briefly(const Json& json, const Json::json_pointer& place) {
  return json.contains(place) ? fmt::format("{:.200}", json[place].dump()) : "unset";
}

}  // namespace

Json identity_of(Json problem, const Path& folder) {
  Identifier identifier(folder);
  identifier.visit(problem);
  problem["the order of keys"] = identifier.orders;
  return Json::parse(pretty(problem));  // as it will be once stored
}

std::string first_difference(const Json& then, const Json& now, const Json& problem) {
  const Json changes = Json::diff(then, now);
  if (changes.empty()) return "";
  std::string path = changes[0]["path"];
  if (path.ends_with("/-")) path.resize(path.size() - 2);  // a list has grown
  const Json::json_pointer place(path);
  const std::string was = briefly(then, place), is = briefly(now, place);
  if (was.starts_with("\"checksum") && problem.contains(place) && problem[place].is_string()) {
    const std::string file = problem[place];
    return is.starts_with("\"checksum")
               ? fmt::format("the contents of {} have changed", file)
               : fmt::format("{} is not there; --data can name its folder", file);
  }
  std::ranges::replace(path, '/', '.');
  return fmt::format("{} was {}, and is now {}", path.empty() ? "it" : path.substr(1), was, is);
}

}  // namespace locres
