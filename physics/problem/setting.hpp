// Reads a JSON document strictly. Errors name the file and the path to the key. Defaults are
// written into the document as they are taken, so that afterwards it describes the run in full.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/support/error.hpp"
#include "engine/support/files.hpp"
#include "model/networks.hpp"
#include "physics/language/names.hpp"

namespace locres {

using Json = nlohmann::ordered_json;

// JSON with comments. A duplicate key is an error.
Json parse_json(const std::string& text, const std::string& file);

class Setting {
 public:
  // Numbers may be written as constant expressions in `names`.
  Setting(Json& document, const Path& file, const Names& names)
      : document_(&document), file_(&file), names_(&names) {}

  Setting operator[](const std::string& key) const;
  bool exists() const;
  bool is_text() const;
  bool is_object() const;
  bool is_list() const;

  // These treat what is absent as empty.
  void allow(const std::vector<std::string>& keys) const;
  std::vector<std::string> keys() const;
  std::vector<Setting> items() const;

  // A list that is not empty. Anything else stands for a list of one.
  std::vector<Setting> one_or_more() const;

  std::string text() const;
  std::vector<int> axes() const;  // of the coordinates named: one or more, all different
  Expression expression() const;
  double number() const;
  double positive() const;
  Interval interval() const;
  int integer(int least, int most) const;
  Path path() const;  // made absolute, from the folder of the document's file

  // Each keeps `value` as the default, or replaces it with what is written.
  void read(bool& value) const;
  void read(int& value, int least, int most) const;
  void read(double& value, double least, double most) const;
  void read(std::string& value, const std::vector<std::string>& choices) const;
  void default_to(const Json& value) const;
  void replace_with(const Json& value) const;

  std::string place() const;
  [[noreturn]] void fail(const std::string& cause) const;

  // Runs `body`, and puts this setting's place before any InputError from it.
  template <class Body>
  auto blame(Body body) const {
    return locres::blame(place(), body);
  }

 private:
  const Json& json() const;
  int axis() const;
  [[noreturn]] void expected(const std::string& what) const;

  Json* document_;
  const Path* file_;
  const Names* names_;
  std::string pointer_;  // RFC 6901: references into the document do not survive an insertion
  std::string label_;    // training.stages[0].rate
};

}  // namespace locres
