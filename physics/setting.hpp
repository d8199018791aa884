// Reads a JSON document strictly. Errors name the file and the path to the key. Defaults are
// written into the document as they are taken, so that afterwards it describes the run in full.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/error.hpp"
#include "engine/files.hpp"
#include "physics/names.hpp"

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

  // These treat what is absent as empty.
  void allow(const std::vector<std::string>& keys) const;
  std::vector<std::string> keys() const;
  std::vector<Setting> items() const;

  std::string text() const;
  Expression expression() const;
  double number() const;
  int integer(int least, int most) const;
  Path path() const;  // made absolute, from the folder of the document's file

  // Each keeps `value` as the default, or replaces it with what is written.
  void read(bool& value) const;
  void read(int& value, int least, int most) const;
  void read(double& value, double least, double most) const;
  void read(std::string& value, const std::vector<std::string>& choices) const;
  void default_to(const Json& value) const;

  std::string place() const;
  [[noreturn]] void fail(const std::string& cause) const;

  // Runs `body`, and puts this setting's place before any InputError from it.
  template <class Body>
  auto blame(Body body) const {
    try {
      return body();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

 private:
  const Json& json() const;
  [[noreturn]] void expected(const std::string& what) const;

  Json* document_;
  const Path* file_;
  const Names* names_;
  std::string pointer_;  // RFC 6901: references into the document do not survive an insertion
  std::string label_;    // training.stages[0].rate
};

}  // namespace locres
