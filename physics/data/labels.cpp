#include "physics/data/labels.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <map>

#include "engine/support/error.hpp"

namespace locres {
namespace {

template <class Test>
std::optional<std::size_t> only_match(const std::vector<Label>& labels, const std::string& name,
                                      const Test& matches) {
  std::vector<std::size_t> found;
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (!matches(i)) continue;
    found.push_back(i);
    texts.push_back(labels[i].text);
  }
  if (found.empty()) return std::nullopt;
  if (found.size() == 1) return found.front();
  if (texts[0] == texts[1]) {
    throw InputError("columns {} and {} are both called '{}'; rename one", found[0] + 1,
                     found[1] + 1, texts[0]);
  }
  throw InputError(R"('{}' could be any of '{}'; say which in "columns")", name,
                   fmt::join(texts, "', '"));
}

}  // namespace

Label::Label(std::string heading)
    : text(std::move(heading)), name(boost::trim_copy(text.substr(0, text.find('@')))) {
  const std::size_t open = name.find_first_of("([");
  if (open == std::string::npos || name.back() != (name[open] == '(' ? ')' : ']')) return;
  unit = boost::trim_copy(name.substr(open + 1, name.size() - open - 2));
  if (unit.find(',') != std::string::npos) unit.clear();  // u(x,t) has arguments, not a unit
  name = boost::trim_copy(name.substr(0, open));
}

bool Label::resembles(const std::string& wanted) const {
  return boost::iequals(text, wanted) || boost::iequals(name, wanted);
}

std::vector<std::optional<std::size_t>> match_labels(const std::vector<Label>& labels,
                                                     const std::vector<Wanted>& wanted) {
  std::vector<std::optional<std::size_t>> matches;
  std::vector<bool> taken(labels.size());
  for (const Wanted& entry : wanted) {
    const std::string& name = entry.name;
    auto match = only_match(labels, name, [&](std::size_t i) { return labels[i].text == name; });
    if (!match) {
      match = only_match(labels, name, [&](std::size_t i) { return labels[i].name == name; });
    }
    if (match) taken[*match] = true;
    matches.push_back(match);
  }

  // Letter case is ignored last, and only among the columns left: t and T are different things.
  std::map<std::size_t, std::string> taken_by;
  for (std::size_t w = 0; w < wanted.size(); ++w) {
    if (matches[w]) continue;
    const std::string& name = wanted[w].name;
    const auto match = only_match(
        labels, name, [&](std::size_t i) { return !taken[i] && labels[i].resembles(name); });
    if (!match) continue;
    const std::string& rival = taken_by.try_emplace(*match, name).first->second;
    if (rival != name) {
      throw InputError(R"(the column '{}' could be '{}' or '{}'; say which in "columns")",
                       labels[*match].text, rival, name);
    }
    matches[w] = match;
  }
  return matches;
}

}  // namespace locres
