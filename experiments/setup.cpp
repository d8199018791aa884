#include "experiments/setup.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "engine/device.hpp"

namespace locres {
namespace {

void apply_set(Json& document, const std::string& assignment) {
  const auto [key, value] = parse_assignment(assignment);
  set_key(document, key, value);
}

// The stages keep their shares of the whole.
void set_steps(Json& stages, const TrainingSettings& training, int steps) {
  std::int64_t before = 0, given = 0;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    before += training.stages[i].steps;
    const std::int64_t end = training.steps() > 0 ? before * steps / training.steps() : steps;
    stages[i]["steps"] = end - given;
    stages[i].erase("planned_steps");
    if (stages[i].contains("operations")) stages[i]["operations"] = kMaxWeight;
    given = end;
  }
}

// `folder` may also be one of the files.
void move_source(Json& source, const Path& folder) {
  if (!source.contains("file") || !source["file"].is_string()) return;
  Path name = source["file"].get<std::string>();
  if (name.is_absolute()) name = name.filename();  // as in a run's problem.json
  source["file"] = absolute((is_directory(folder) ? folder : folder.parent_path()) / name).string();
  source.erase("optional");
}

}  // namespace

void set_key(Json& document, const std::string& key, const Json& value) {
  if (key.size() > 200) throw InputError("{:.40}...: no key is this long", key);
  std::string pointer =
      "/" + boost::replace_all_copy(boost::replace_all_copy(key, "~", "~0"), "/", "~1");
  std::erase(pointer, ']');
  std::ranges::replace_if(pointer, [](char c) { return c == '.' || c == '['; }, '/');
  try {
    const Json::json_pointer place(pointer);
    // A list may grow by one; a wild index would fill the memory with nulls.
    for (Json::json_pointer p = place; !p.empty(); p = p.parent_pointer()) {
      if (p.back().size() > 3 && std::ranges::all_of(p.back(), ::isdigit))
        throw InputError("{}: no list is this long", key);
    }
    document[place] = value;
  } catch (const Json::exception&) {
    throw InputError("cannot set {}: the problem has something else on that path", key);
  }
}

std::pair<std::string, Json> parse_assignment(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError("--set {}: expected KEY=JSON, as in model.width=64", assignment);
  }
  const std::string key = assignment.substr(0, equals), text = assignment.substr(equals + 1);
  // The shell eats quotes, so a bare word stands for itself.
  const bool is_json = text.find_first_of("{[\"") == 0 || Json::accept(text);
  return {key, is_json ? parse_json(text, "--set " + key) : Json(text)};
}

Problem configure(ProblemFile& file, const TrainFlags& flags) {
  Json& document = file.document;
  const auto edits_a_stage = [](const std::string& assignment) {
    return assignment.starts_with("training.stages[") || assignment.starts_with("training.stages.");
  };
  for (const std::string& assignment : flags.sets) {
    if (!edits_a_stage(assignment)) apply_set(document, assignment);
  }
  if (!flags.data_folder.empty()) {
    if (document.contains("reference")) move_source(document["reference"], flags.data_folder);
    if (document.contains("data")) {
      for (Json& source : document["data"]) move_source(source, flags.data_folder);
    }
  }
  // These come first, because the defaults depend on them.
  if (flags.seed) set_key(document, "training.seed", *flags.seed);
  if (flags.seconds && !flags.steps) set_key(document, "training.seconds", *flags.seconds);
  if (!flags.model.empty()) set_key(document, "model.kind", flags.model);
  if (!flags.precision.empty()) set_key(document, "training.precision", flags.precision);
  for (const std::string& assignment : flags.sets) {
    if (!edits_a_stage(assignment)) continue;
    if (!document.contains("/training/stages"_json_pointer)) {  // then it edits the usual ones
      Json filled = document;
      read_problem(filled, file.path);
      for (const Json& stage : filled["training"]["stages"])
        document["training"]["stages"].push_back({{"optimiser", stage["optimiser"]}});
    }
    apply_set(document, assignment);
  }
  const TrainingSettings as_written = read_problem(document, file.path).training;

  Json& stages = document["training"]["stages"];
  if (flags.steps) set_steps(stages, as_written, *flags.steps);
  for (Json& stage : stages) {
    if (!flags.precision.empty()) stage.erase("precision");
  }
  if (flags.seconds) set_key(document, "training.seconds", *flags.seconds);
  return read_problem(document, file.path);
}

Device choose_device(const DeviceFlags& flags) {
  const auto [device, why_not_cuda] = open_device(flags.device, flags.threads);
  tell(flags,
       "device: " + device->description() + (why_not_cuda.empty() ? "" : ", as " + why_not_cuda));
  return device;
}

void tell(const DeviceFlags& flags, const std::string& message) {
  if (!flags.quiet) say(message);
}

}  // namespace locres
