#include "experiments/sweep/study.hpp"

#include <set>

#include "experiments/setup.hpp"

namespace locres {
namespace {

constexpr std::size_t kMostVaried = 32, kMostVariants = 1000, kMostRuns = 10'000;
constexpr std::size_t kLongestStudy = 64 << 10;  // each variant holds a copy of its settings

// A value of one thing that is varied, and the settings that stand for it.
struct Choice {
  Json value, settings;
};

Command read_program(const Setting& root) {
  if (root["problem"].exists() == root["program"].exists()) {
    root.fail("give either a `problem`, which is a file, or a `program`: ekdv, burgers or wake");
  }
  if (root["problem"].exists()) {
    const Path problem = root["problem"].path();
    root["problem"].blame([&] { require_readable(problem); });
    return {this_program(), "train", problem};
  }
  std::string name;
  root["program"].read(name, {"ekdv", "burgers", "wake"});
  const Path program = this_program().replace_filename("locres-" + name);
  if (!exists(program)) root["program"].fail(program.string() + " is not built: try ./run build");
  return {program};
}

// `setting` is where `value` is written.
Json read_value(const std::string& key, const Setting& setting, const Json& value) {
  const std::set<std::string> ours{
      "--out",   "--seed",       "--set", "--threads", "--resume", "--help", "--checkpoint-every",
      "--quiet", "training.seed"};
  if (ours.contains(key)) setting.fail("a study cannot set " + key + ": that is for the sweep");
  if (key.find('=') != std::string::npos) setting.fail("a setting's name cannot have = in it");
  if (key == "--data" || key == "--from") return setting.path().string();
  if (key == kRefine && !value.is_boolean()) setting.fail("expected true or false");
  if (key.starts_with("--") && (value.is_structured() || value.is_null())) {
    setting.fail("a flag takes a number, text, or true or false");
  }
  return value;
}

Json read_settings(const Setting& setting, const Json& written) {
  Json settings = Json::object();
  for (const std::string& key : setting.keys()) {
    settings[key] = read_value(key, setting[key], written[key]);
  }
  return settings;
}

// A list holds values of the setting `key`. An object holds named groups of settings.
std::vector<Choice> read_choices(const std::string& key, const Setting& setting,
                                 const Json& written) {
  std::vector<Choice> choices;
  if (setting.is_object()) {
    for (const std::string& name : setting.keys()) {
      choices.push_back({name, read_settings(setting[name], written[name])});
    }
  } else {
    for (const Setting& item : setting.items()) {
      const Json& value = written[choices.size()];
      if (std::ranges::count(choices, value, &Choice::value) > 0) item.fail("this is a repeat");
      choices.push_back({value, Json::object({{key, read_value(key, item, value)}})});
    }
  }
  if (choices.empty()) setting.fail("there is nothing to choose from");
  return choices;
}

std::string label_of(const Json& choices, const char* equals, const char* comma) {
  std::string label;
  for (const auto& [name, value] : choices.items()) {
    label += (label.empty() ? "" : comma) + name + equals + as_text(value);
  }
  return label;
}

// It depends on the choices alone, so a study may grow and still find its finished runs.
std::string folder_for(const Json& choices) {
  constexpr std::size_t longest = 80;
  const std::string exact = label_of(choices, "=", ",");
  std::string folder = exact.substr(0, longest);
  const auto is_awkward = [](unsigned char c) {
    return std::isalnum(c) == 0 && std::string_view("=,.+-_").find(c) == std::string::npos;
  };
  std::ranges::replace_if(folder, is_awkward, '_');
  return folder == exact ? folder : fmt::format("{}-{:08x}", folder, checksum(exact));
}

std::vector<Variant> read_variants(const Setting& vary, const Json& written) {
  if (vary.keys().size() > kMostVaried)
    vary.fail(fmt::format("over {} things are varied", kMostVaried));
  std::vector<Variant> variants{{"all", "all", Json::object(), Json::object()}};
  for (const std::string& key : vary.keys()) {
    const std::string name = key.substr(key.starts_with("--") ? 2 : 0);
    const std::vector<Choice> choices = read_choices(key, vary[key], written[key]);
    if (variants.size() * choices.size() > kMostVariants) {
      vary.fail(fmt::format("this makes over {} variants", kMostVariants));
    }
    std::vector<Variant> longer;
    for (const Variant& variant : variants) {
      for (const Choice& choice : choices) {
        Variant& next = longer.emplace_back(variant);
        if (next.choices.contains(name)) vary[key].fail(name + " is varied twice");
        next.choices[name] = choice.value;
        for (const auto& [setting, value] : choice.settings.items()) {
          if (next.settings.contains(setting)) vary[key].fail(setting + " is varied twice");
          next.settings[setting] = value;
        }
        next.label = label_of(next.choices, " = ", ", ");
        next.folder = folder_for(next.choices);
      }
    }
    variants = std::move(longer);
  }
  std::set<std::string> folders;
  for (const Variant& variant : variants) {
    if (!folders.insert(variant.folder).second) vary.fail("two variants are " + variant.label);
  }
  return variants;
}

std::vector<int> read_seeds(const Setting& setting, const std::vector<int>& from_flag) {
  setting.default_to(Json::array({1}));
  std::vector<int> seeds;
  for (const Setting& item : setting.one_or_more()) {
    seeds.push_back(item.integer(0, std::numeric_limits<int>::max()));
  }
  if (!from_flag.empty()) seeds = from_flag;
  if (std::set(seeds.begin(), seeds.end()).size() < seeds.size()) {
    throw InputError("{}: a seed is repeated", from_flag.empty() ? setting.place() : "--seeds");
  }
  return seeds;
}

Json settings_from(const SweepFlags& flags) {
  Json settings = Json::object();
  if (!flags.recipe.empty()) settings["--recipe"] = flags.recipe;
  if (!flags.data.empty()) settings["--data"] = flags.data.string();
  if (!flags.precision.empty()) settings["--precision"] = flags.precision;
  if (flags.device != "auto") settings["--device"] = flags.device;
  for (const std::string& assignment : flags.sets) {
    const auto [key, value] = parse_assignment(assignment);
    settings[key] = value;
  }
  return settings;
}

}  // namespace

std::string as_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

Study read_study(const SweepFlags& flags) {
  const Json written = parse_json(read_file(flags.study), flags.study.string());
  Json filled = written;
  const Names no_names;
  const Setting root(filled, flags.study, no_names);
  root.allow({"title", "problem", "program", "settings", "vary", "seeds"});
  if (written.dump().size() > kLongestStudy)
    root.fail(fmt::format("a study may have {} bytes at most", kLongestStudy));
  root["title"].default_to(flags.study.stem().string());
  if (!(flags.share > 0 && flags.share <= 1)) {
    throw InputError("--share {}: expected a number above 0, and 1 at most", flags.share);
  }

  const Json from_flags = settings_from(flags);
  Study study{flags.study,
              root["title"].text(),
              read_program(root),
              read_variants(root["vary"], written.value("vary", Json())),
              read_seeds(root["seeds"], flags.seeds),
              flags.share,
              read_settings(root["settings"], written.value("settings", Json()))};
  if (study.variants.size() * study.seeds.size() > kMostRuns)
    root.fail(fmt::format("this makes over {} runs", kMostRuns));
  for (const auto& [key, value] : from_flags.items()) set_last(study.common, key, value);
  for (Variant& variant : study.variants) {
    for (const auto& [key, value] : from_flags.items()) {
      if (variant.settings.contains(key))
        root["vary"].fail(key + " is varied, so no flag can set it");
    }
    Json all = study.common;
    for (const auto& [key, value] : variant.settings.items()) set_last(all, key, value);
    variant.settings = all;
  }
  return study;
}

void set_last(Json& settings, const std::string& key, const Json& value) {
  settings.erase(key);
  settings[key] = value;
}

}  // namespace locres
