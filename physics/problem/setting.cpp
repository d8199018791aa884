#include "physics/problem/setting.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "engine/support/spelling.hpp"
#include "physics/language/parser.hpp"

namespace locres {

using Pointer = Json::json_pointer;

namespace {

constexpr std::size_t kLongestFile = 16 << 20, kLongestText = 100'000, kMostText = 1'000'000;
constexpr std::size_t kMostItems = 1000, kMostVertices = 20'000, kMostValues = 500'000;
constexpr int kDeepest = 32;

// Sees a document go by, and keeps none of it.
class JsonChecker {
 public:
  using Event = Json::parse_event_t;

  bool operator()(int depth, Event event, const Json& parsed) {
    if (depth > kDeepest) throw InputError("brackets are nested over {} deep", kDeepest);
    if (++values_ > kMostValues) throw InputError("there are over {} values", kMostValues);
    if (event == Event::object_start) open_objects_.emplace_back();
    if (event == Event::object_end) open_objects_.pop_back();
    if (parsed.is_string()) check_text(parsed);
    if (event == Event::key) {
      if (!open_objects_.back().insert(parsed).second)
        throw InputError("the key {:.200} appears twice in one object", parsed.dump());
      if (open_objects_.back().size() > kMostItems)
        throw InputError("an object has over {} keys", kMostItems);
    }
    return event == Event::object_start || event == Event::array_start || event == Event::key;
  }

 private:
  void check_text(const Json& parsed) {
    const auto& text = parsed.get_ref<const std::string&>();
    if (text.size() > kLongestText)
      throw InputError("\"{:.40}...\" is over {} characters", text, kLongestText);
    letters_ += text.size();
    if (letters_ > kMostText) throw InputError("there are over {} characters in quotes", kMostText);
    // A zero would cut a file's name short, and others would steer a terminal.
    const auto is_control = [](unsigned char c) {
      return c < ' ' && c != '\t' && c != '\n' && c != '\r';
    };
    if (std::ranges::any_of(text, is_control))
      throw InputError("{:.60} has a control character; a backslash is written \\\\",
                       parsed.dump());
  }

  std::vector<std::set<std::string>> open_objects_;
  std::size_t values_ = 0, letters_ = 0;
};

}  // namespace

Json parse_json(const std::string& text, const std::string& file) {
  try {
    if (text.size() > kLongestFile) throw InputError("it is over {} bytes", kLongestFile);
    if (text.find('\0') != std::string::npos)
      throw InputError("it has a zero byte: save it as UTF-8");
    JsonChecker checker;
    std::ignore = Json::parse(text, std::ref(checker), true, true);
    return Json::parse(text, nullptr, true, true);
  } catch (const InputError& error) {
    throw InputError("{}: {}", file, error.what());
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError("{}: {}", file,
                     message.substr(message.find("] ") + 2));  // past the error's id
  }
}

Setting Setting::operator[](const std::string& key) const {
  if (exists() && !json().is_object()) expected("an object, {...}");
  Setting member = *this;
  member.pointer_ = (Pointer(pointer_) / key).to_string();
  member.label_ += label_.empty() ? key : "." + key;
  return member;
}

bool Setting::exists() const { return document_->contains(Pointer(pointer_)); }
bool Setting::is_text() const { return exists() && json().is_string(); }
bool Setting::is_object() const { return exists() && json().is_object(); }
bool Setting::is_list() const { return exists() && json().is_array(); }

const Json& Setting::json() const {
  if (!exists()) fail("this key is required");
  return document_->at(Pointer(pointer_));
}

void Setting::allow(const std::vector<std::string>& keys) const {
  for (const std::string& key : this->keys()) {
    if (std::ranges::count(keys, key) == 0) {
      fail(fmt::format("unknown key '{:.100}'; {}", key, suggest(key, keys)));
    }
  }
}

std::vector<std::string> Setting::keys() const {
  if (!exists()) return {};
  if (!json().is_object()) expected("an object, {...}");
  std::vector<std::string> keys;
  for (const auto& member : json().items()) keys.push_back(member.key());
  return keys;
}

std::vector<Setting> Setting::items() const {
  if (!exists()) return {};
  if (!json().is_array()) expected("a list, [...]");
  const std::size_t most = !json().empty() && json()[0].is_array() ? kMostVertices : kMostItems;
  if (json().size() > most) fail(fmt::format("this list may have {} items at most", most));
  std::vector<Setting> items(json().size(), *this);
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i].pointer_ += fmt::format("/{}", i);
    items[i].label_ += fmt::format("[{}]", i);
  }
  return items;
}

std::string Setting::text() const {
  if (!json().is_string()) expected("text in quotes");
  return json();
}

std::vector<Setting> Setting::one_or_more() const {
  if (!json().is_array()) return {*this};
  if (json().empty()) fail("the list is empty");
  return items();
}

int Setting::axis() const {
  const std::string name = text();
  return blame([&] { return names_->axis(name); });
}

std::vector<int> Setting::axes() const {
  std::vector<int> axes;
  for (const Setting& item : one_or_more()) {
    if (std::ranges::count(axes, item.axis()) > 0) item.fail("this coordinate is named twice");
    axes.push_back(item.axis());
  }
  return axes;
}

Expression Setting::expression() const {
  if (json().is_number()) return locres::number(json());
  if (!json().is_string()) expected("a number or an expression");
  return blame([&] { return parse_expression(json(), *names_); });
}

double Setting::number() const {
  const Expression parsed = expression();
  if (parsed->kind != ExpressionNode::number) expected("a constant");
  return parsed->value;
}

double Setting::positive() const {
  if (number() <= 0) fail("this must be above zero");
  return number();
}

Interval Setting::interval() const {
  const std::vector<Setting> ends = items();
  if (ends.size() != 2 || ends[0].number() >= ends[1].number()) {
    fail("expected [lower, upper], with lower below upper");
  }
  if (std::isinf(ends[1].number() - ends[0].number())) fail("this is too wide for float64");
  return {ends[0].number(), ends[1].number()};
}

int Setting::integer(int least, int most) const {
  const double value = number();
  if (value != std::floor(value) || value < least || value > most) {
    expected(fmt::format("a whole number from {} to {}", least, most));
  }
  return static_cast<int>(value);
}

Path Setting::path() const {
  if (text().empty()) expected("a file's name");
  Path resolved = absolute(file_->parent_path() / text());
  replace_with(resolved.string());
  return resolved;
}

void Setting::default_to(const Json& value) const {
  if (!exists()) replace_with(value);
}

void Setting::replace_with(const Json& value) const { (*document_)[Pointer(pointer_)] = value; }

void Setting::read(bool& value) const {
  default_to(value);
  if (!json().is_boolean()) expected("true or false");
  value = json();
}

void Setting::read(int& value, int least, int most) const {
  default_to(value);
  value = integer(least, most);
}

void Setting::read(double& value, double least, double most) const {
  default_to(value);
  value = number();
  if (value < least || value > most)
    expected(fmt::format("a number from {:g} to {:g}", least, most));
}

void Setting::read(std::string& value, const std::vector<std::string>& choices) const {
  default_to(value);
  value = text();
  if (std::ranges::count(choices, value) == 0) {
    fail(fmt::format("unknown choice '{}'; {}", value, suggest(value, choices)));
  }
}

std::string Setting::place() const {
  return file_->string() + (label_.empty() ? "" : ": " + label_);
}

void Setting::fail(const std::string& cause) const { throw InputError("{}: {}", place(), cause); }

void Setting::expected(const std::string& what) const {
  fail(fmt::format("expected {}, not {:.60}", what, json().dump(-1, ' ', true)));
}

}  // namespace locres
