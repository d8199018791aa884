// From flags to a problem and a device.
#pragma once

#include <nlohmann/json.hpp>

#include "experiments/command_line.hpp"
#include "physics/problem/problem.hpp"

namespace locres {

// A problem file's content, before it is checked.
struct ProblemFile {
  Path path;
  Json document;

  ProblemFile(Path name, const std::string& text)
      : path(std::move(name)), document(parse_json(text, path.string())) {}
  explicit ProblemFile(const Path& file) : ProblemFile(file, read_file(file)) {}
};

// `key` is a path as errors print it, training.stages[0].rate, or with dots alone.
void set_key(Json& document, const std::string& key, const Json& value);

// Of --set: KEY=JSON.
std::pair<std::string, Json> parse_assignment(const std::string& assignment);

// Writes the flags and every default into the document, and reads it.
Problem configure(ProblemFile& file, const TrainFlags& flags);

// Says what it chose.
Device choose_device(const DeviceFlags& flags);

// A line on standard error, unless --quiet.
void tell(const DeviceFlags& flags, const std::string& message);

}  // namespace locres
