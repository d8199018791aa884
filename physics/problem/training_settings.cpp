#include "physics/problem/training_settings.hpp"

#include <nlohmann/json.hpp>

namespace locres {
namespace {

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

Stage read_stage(const Setting& setting, Precision usual) {
  setting.allow({"optimiser", "steps", "rate", "decay", "precision"});
  Stage stage;
  std::string optimiser = "adam";
  setting["optimiser"].read(optimiser, {"adam"});
  setting["steps"].read(stage.steps, 0, kMaxSteps);
  setting["rate"].read(stage.rate, 0, 1e6);
  setting["decay"].read(stage.decay, 0, 1);
  stage.precision = setting["precision"].exists() ? read_precision(setting["precision"]) : usual;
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

RefinementSettings read_refinement(const Setting& setting) {
  RefinementSettings refinement;
  if (!setting.exists()) return refinement;
  setting.allow({"start", "end", "every", "add", "candidates"});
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
  const int last = std::min(end, steps - 1);
  return last < start ? 0 : std::int64_t{add} * (last / every - divide_up(start, every) + 1);
}

int TrainingSettings::steps() const {
  int total = 0;
  for (const Stage& stage : stages) total += stage.steps;
  return total;
}

TrainingSettings read_training(const Setting& setting, bool collocated) {
  setting.allow({"seed", "precision", "points", "sampler", "resample_every", "log_every",
                 "weighting", "refinement", "stages"});
  TrainingSettings training;
  setting["seed"].read(training.seed, 0, std::numeric_limits<int>::max());
  const Precision precision = read_precision(setting["precision"]);
  setting["points"].read(training.points, collocated ? 0 : 1, kMaxPoints);
  training.sampler = read_sampler(setting["sampler"]);
  setting["resample_every"].read(training.resample_every, 0, kMaxSteps);
  setting["log_every"].read(training.log_every, 1, kMaxSteps);
  training.weighting = read_weighting(setting["weighting"]);
  training.refinement = read_refinement(setting["refinement"]);

  setting["stages"].default_to(Json::array({Json::object()}));
  for (const Setting& stage : setting["stages"].items()) {
    training.stages.push_back(read_stage(stage, precision));
    if (training.steps() > kMaxSteps)
      stage.fail(fmt::format("this makes over {} steps", kMaxSteps));
  }
  if (training.stages.empty()) setting["stages"].fail("the list is empty");
  if (training.points + training.refinement.total(training.steps()) > kMaxPoints) {
    setting["refinement"].fail(fmt::format("this would make over {} points", kMaxPoints));
  }
  return training;
}

}  // namespace locres
