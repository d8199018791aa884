#include "physics/problem/training_settings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace locres {
namespace {

// Adam finds the right valley cheaply, and Gauss-Newton goes to the bottom of it.
constexpr const char* kUsualStages =
    R"([{"steps": 1000, "rate": 1e-2}, {"optimiser": "gauss_newton"}])";

Precision read_precision(const Setting& setting) {
  std::string name = name_of(Precision::f32);
  setting.read(name, {"f32", "f64"});
  return name == "f32" ? Precision::f32 : Precision::f64;
}

Sampler read_sampler(const Setting& setting) {
  std::string name = "sobol";
  setting.read(name, {"sobol", "latin", "uniform"});
  return name == "sobol" ? Sampler::sobol : name == "latin" ? Sampler::latin : Sampler::uniform;
}

bool is_gauss_newton(const Setting& stage) {
  return stage["optimiser"].is_text() && stage["optimiser"].text() == "gauss_newton";
}

Stage read_stage(const Setting& setting, Precision usual) {
  Stage stage;
  std::string optimiser = "adam";
  setting["optimiser"].read(optimiser, {"adam", "gauss_newton"});
  if (is_gauss_newton(setting)) {
    setting.allow({"optimiser", "steps", "tolerance"});
    stage = {Stage::gauss_newton, 500, Precision::f64};
    setting["tolerance"].read(stage.tolerance, 0, kMaxWeight);
  } else {
    setting.allow({"optimiser", "steps", "rate", "decay", "precision"});
    setting["rate"].read(stage.rate, 0, 1e6);
    setting["decay"].read(stage.decay, 0, 1);
    stage.precision = setting["precision"].exists() ? read_precision(setting["precision"]) : usual;
  }
  setting["steps"].read(stage.steps, 0, kMaxSteps);
  return stage;
}

WeightingSettings read_weighting(const Setting& setting) {
  setting.allow({"kind", "gamma", "start", "rate"});
  WeightingSettings weighting;
  std::string kind = "paper";
  setting["kind"].read(kind, {"paper", "fixed"});
  weighting.adaptive = kind == "paper";
  setting["gamma"].read(weighting.gamma, 1e-12, 1e12);
  setting["start"].read(weighting.start, 0, 1e12);
  setting["rate"].read(weighting.rate, 0, 1e6);
  return weighting;
}

void follow_the_error(const Setting& refinement, int points) {
  refinement["kind"].default_to("proportional");
  if (refinement["kind"].text() != "proportional") return;
  constexpr int most = kMaxPoints / 100;
  refinement["every"].default_to(10);
  const int pool =
      refinement["candidates"].exists() ? refinement["candidates"].integer(1, kMaxPoints) : most;
  refinement["add"].default_to(std::min({points / 3, pool, most}));
  refinement["candidates"].default_to(
      std::clamp(20 * refinement["add"].integer(0, kMaxPoints), 1, kMaxPoints));
}

RefinementSettings read_refinement(const Setting& setting) {
  RefinementSettings refinement;
  if (!setting.exists()) return refinement;
  setting.allow({"kind", "start", "end", "every", "add", "candidates"});
  std::string kind = "top";
  setting["kind"].read(kind, {"top", "proportional"});
  refinement.is_proportional = kind == "proportional";
  setting["every"].read(refinement.every, 1, kMaxSteps);
  refinement.start = refinement.every;
  setting["start"].read(refinement.start, 0, kMaxSteps);
  setting["end"].read(refinement.end, refinement.start, kMaxSteps);
  setting["candidates"].read(refinement.candidates, 1, kMaxPoints);
  refinement.add = std::min(100, refinement.candidates);
  setting["add"].read(refinement.add, 0, refinement.candidates);
  return refinement;
}

}  // namespace

std::int64_t RefinementSettings::total(int steps) const {
  if (is_proportional) return add;
  const int last = std::min(end, steps - 1);
  return last < start ? 0 : std::int64_t{add} * (last / every - divide_up(start, every) + 1);
}

int TrainingSettings::steps() const {
  int total = 0;
  for (const Stage& stage : stages) total += stage.steps;
  return total;
}

bool allows_gauss_newton(const Setting& setting) {
  if (setting["stages"].exists())
    return std::ranges::any_of(setting["stages"].items(), is_gauss_newton);
  return !setting["precision"].is_text() || setting["precision"].text() != "f32";
}

TrainingSettings read_training(const Setting& setting, int dimensions, bool collocated,
                               Stage::Optimiser usual) {
  setting.allow({"seed", "precision", "points", "sampler", "resample_every", "log_every",
                 "weighting", "refinement", "stages"});
  TrainingSettings training;
  setting["seed"].read(training.seed, 0, std::numeric_limits<int>::max());
  const Precision precision = read_precision(setting["precision"]);
  setting["stages"].default_to(Json::parse(usual == Stage::adam ? "[{}]" : kUsualStages));
  for (const Setting& stage : setting["stages"].items()) {
    training.stages.push_back(read_stage(stage, precision));
    if (training.steps() > kMaxSteps)
      stage.fail(fmt::format("this makes over {} steps", kMaxSteps));
  }
  if (training.stages.empty()) setting["stages"].fail("the list is empty");

  // Gauss-Newton would fit fixed points exactly, and stray between them.
  const bool moves_points = training.stages.back().optimiser == Stage::gauss_newton;
  if (moves_points) {
    training.points = dimensions == 1 ? 300 : 1500;
    training.resample_every = training.log_every = 10;
  }
  setting["points"].read(training.points, collocated ? 0 : 1, kMaxPoints);
  if (moves_points) follow_the_error(setting["refinement"], training.points);
  training.sampler = read_sampler(setting["sampler"]);
  setting["resample_every"].read(training.resample_every, 0, kMaxSteps);
  setting["log_every"].read(training.log_every, 1, kMaxSteps);
  training.weighting = read_weighting(setting["weighting"]);
  training.refinement = read_refinement(setting["refinement"]);
  if (training.points + training.refinement.total(training.steps()) > kMaxPoints) {
    setting["refinement"].fail(fmt::format("this would make over {} points", kMaxPoints));
  }
  return training;
}

}  // namespace locres
