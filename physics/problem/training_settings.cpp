#include "physics/problem/training_settings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace locres {
namespace {

// What Gauss-Newton may spend by default: about a minute of two cores.
constexpr double kUsualOperations = 5e12;

template <class Kind>
Kind read_choice(const Setting& setting, Kind usual, const std::vector<std::string>& names) {
  std::string name = names.at(static_cast<std::size_t>(usual));
  setting.read(name, names);
  return static_cast<Kind>(std::ranges::find(names, name) - names.begin());
}

Precision read_precision(const Setting& setting) {
  return read_choice(setting, Precision::f32, {"f32", "f64"});
}

// Gauss-Newton goes furthest, if there is room for enough of its steps. SOAP's own work grows with
// the cube of the width.
const char* usual_optimiser(const Setting& training, const TrainingContext& context) {
  constexpr int fewest_steps = 100, most_parameters = 4000, widest_for_soap = 128;
  const double points = training["points"].exists() ? training["points"].number() : 0;
  const double step = 3 * points * context.equations * std::pow(context.parameters, 2);
  const bool fits =
      context.parameters <= most_parameters && fewest_steps * step <= kUsualOperations;
  if (fits && allows_gauss_newton(training)) return "gauss_newton";
  return context.width <= widest_for_soap ? "soap" : "adam";
}

bool is_gauss_newton(const Setting& stage) {
  return stage["optimiser"].is_text() && stage["optimiser"].text() == "gauss_newton";
}

void read_schedule(const Setting& setting, Precision usual, Stage& stage) {
  const OptimiserKind& kind = optimiser_named(stage.optimiser);
  stage.rate = kind.rate;
  stage.warmup = kind.warmup;
  setting["rate"].read(stage.rate, 0, 1e6);
  setting["decay"].read(stage.decay, 0, 1);
  setting["warmup"].read(stage.warmup, 0, kMaxSteps);
  stage.precision = setting["precision"].exists() ? read_precision(setting["precision"]) : usual;
}

// The last stage of a run with a limit of seconds is open-ended: it goes on while they last.
Stage read_stage(const Setting& setting, Precision usual, bool is_open_ended, bool marches) {
  Stage stage{.precision = Precision::f64};
  setting["optimiser"].read(stage.optimiser, optimiser_names());
  std::vector<std::string> keys{"optimiser",    "steps",         "windows",
                                "window_steps", "planned_steps", "continues"};
  if (stage.has_schedule()) {
    keys.insert(keys.end(), {"rate", "decay", "warmup", "precision"});
    read_schedule(setting, usual, stage);
  }
  if (stage.is_gauss_newton()) {
    keys.insert(keys.end(), {"tolerance", "operations", "widest"});
    stage.steps = 2000;
    stage.windows = marches ? 10 : 1;
    stage.window_steps = 20;
    stage.operations = is_open_ended || setting["steps"].exists() ? kMaxWeight : kUsualOperations;
    setting["tolerance"].read(stage.tolerance, 0, kMaxWeight);
    setting["operations"].read(stage.operations, 1, kMaxWeight);
    if (setting["widest"].exists()) setting["widest"].read(stage.widest, 1, kMaxWidth);
  }
  setting.allow(keys);
  if (setting["continues"].exists()) setting["continues"].read(stage.continues);
  setting["windows"].read(stage.windows, 1, 1000);
  if (stage.windows > 1) setting["window_steps"].read(stage.window_steps, 1, kMaxSteps);
  if (is_open_ended) stage.steps = kMaxSteps / 100;
  setting["steps"].read(stage.steps, 0, kMaxSteps);
  if (setting["planned_steps"].exists())
    setting["planned_steps"].read(stage.planned_steps, 0, kMaxSteps);
  return stage;
}

std::vector<Stage> read_stages(const Setting& training, const TrainingContext& context) {
  const Setting list = training["stages"];
  if (!list.exists())
    list.default_to(Json::array({{{"optimiser", usual_optimiser(training, context)}}}));
  const Precision precision = read_precision(training["precision"]);
  const std::vector<Setting> items = list.items();
  if (items.empty()) list.fail("the list is empty");
  std::vector<Stage> stages;
  for (int steps = 0; const Setting& item : items) {
    // Time windows save many nonlinear ODEs, whose steps are cheap. They slow most PDEs down.
    const bool marches = context.is_initial_value_ode && stages.empty();
    stages.push_back(read_stage(item, precision,
                                training["seconds"].exists() && &item == &items.back(), marches));
    if (stages.back().continues &&
        (stages.size() == 1 || stages.end()[-2].optimiser != stages.back().optimiser))
      item["continues"].fail("the stage before must have the same optimiser");
    steps += stages.back().steps;
    if (steps > kMaxSteps) item.fail(fmt::format("this makes over {} steps", kMaxSteps));
    if (stages.back().windows > 1 && !context.has_time)
      item["windows"].fail("there is no coordinate t");
  }
  return stages;
}

WeightingSettings read_weighting(const Setting& setting, WeightingSettings::Kind usual) {
  setting.allow({"kind", "gamma", "start", "rate"});
  WeightingSettings weighting;
  const bool has_papers_keys =
      setting["gamma"].exists() || setting["start"].exists() || setting["rate"].exists();
  weighting.kind = read_choice(setting["kind"], has_papers_keys ? WeightingSettings::paper : usual,
                               {"paper", "fixed", "balanced"});
  if (weighting.kind != WeightingSettings::paper) return weighting;
  setting["gamma"].read(weighting.gamma, 1e-12, 1e12);
  setting["start"].read(weighting.start, 0, 1e12);
  setting["rate"].read(weighting.rate, 0, 1e6);
  return weighting;
}

// What the problem states does not grow, unless it says so.
GrowthSettings read_growth(const Setting& training, const TrainingContext& context,
                           const std::vector<Stage>& stages) {
  const auto stage = std::ranges::find_if(stages, &Stage::is_gauss_newton);
  if (stage == stages.end()) {
    if (training["growth"].exists()) training["growth"].fail("only Gauss-Newton grows");
    return {};
  }
  GrowthSettings growth{context.may_widen ? 64 : context.width,
                        training["points"].exists() ? 1.0 : 30.0};
  const bool is_bounded = stage->operations < kMaxWeight || training["seconds"].exists();
  growth.operations = is_bounded ? stage->operations : kUsualOperations;
  training["growth"].allow({"width", "points", "operations"});
  training["growth"]["operations"].read(growth.operations, 1, kMaxWeight);
  training["growth"]["width"].read(growth.width, 1, kMaxWidth);
  training["growth"]["points"].read(growth.points, 1, 100);
  return growth;
}

void follow_the_error(const Setting& refinement, int points) {
  refinement["kind"].default_to("proportional");
  if (refinement["kind"].text() != "proportional") return;
  constexpr int most = kMaxPoints / 100;
  refinement["every"].default_to(5);
  refinement["keep"].default_to(10);
  const int pool =
      refinement["candidates"].exists() ? refinement["candidates"].integer(1, kMaxPoints) : most;
  refinement["add"].default_to(std::min({points / 5, pool, most}));
  refinement["candidates"].default_to(
      std::clamp(20 * refinement["add"].integer(0, kMaxPoints), 1, kMaxPoints));
}

RefinementSettings read_refinement(const Setting& setting) {
  RefinementSettings refinement;
  if (!setting.exists()) return refinement;
  setting.allow({"kind", "start", "end", "every", "add", "candidates", "keep"});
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
  if (refinement.is_proportional) setting["keep"].read(refinement.keep, 1, 1000);
  return refinement;
}

}  // namespace

std::int64_t RefinementSettings::total(int steps) const {
  if (is_proportional) return std::int64_t{add} * keep;
  const int last = std::min(end, steps - 1);
  return last < start ? 0 : std::int64_t{add} * (last / every - divide_up(start, every) + 1);
}

RefinementSettings RefinementSettings::denser(double density) const {
  RefinementSettings result = *this;
  if (!is_proportional) return result;
  for (int* count : {&result.add, &result.candidates})
    *count = static_cast<int>(std::min<double>(*count * density, kMaxPoints));
  return result;
}

int TrainingSettings::steps() const {
  int total = 0;
  for (const Stage& stage : stages) total += stage.steps;
  return total;
}

Sampler read_sampler(const Setting& setting) {
  return read_choice(setting, Sampler::sobol, {"uniform", "latin", "sobol"});
}

bool allows_gauss_newton(const Setting& setting) {
  if (setting["stages"].exists())
    return std::ranges::any_of(setting["stages"].items(), is_gauss_newton);
  return !setting["precision"].is_text() || setting["precision"].text() != "f32";
}

TrainingSettings read_training(const Setting& setting, const TrainingContext& context) {
  setting.allow({"seed", "precision", "points", "sampler", "resample_every", "log_every", "seconds",
                 "from", "growth", "weighting", "refinement", "stages"});
  TrainingSettings training;
  setting["seed"].read(training.seed, 0, std::numeric_limits<int>::max());
  if (setting["seconds"].exists()) training.seconds = setting["seconds"].positive();
  if (setting["from"].exists()) training.from = setting["from"].path();
  training.stages = read_stages(setting, context);

  const Stage& last = training.stages.back();
  const bool overfits = optimiser_named(last.optimiser).overfits;
  if (overfits) training.resample_every = 10;
  if (last.is_gauss_newton()) {
    training.points = std::array{150, 400, 600}.at(std::min(context.dimensions, 3) - 1);
    training.log_every = 10;
  }
  training.growth = read_growth(setting, context, training.stages);
  setting["points"].read(training.points, context.is_collocated ? 0 : 1, kMaxPoints);
  if (last.is_gauss_newton()) follow_the_error(setting["refinement"], training.points);
  training.sampler = read_sampler(setting["sampler"]);
  setting["resample_every"].read(training.resample_every, 0, kMaxSteps);
  setting["log_every"].read(training.log_every, 1, kMaxSteps);
  training.weighting = read_weighting(
      setting["weighting"], overfits ? WeightingSettings::balanced : WeightingSettings::paper);
  training.refinement = read_refinement(setting["refinement"]);
  if (training.seconds > 0 && !training.refinement.is_proportional && training.refinement.add > 0 &&
      training.refinement.end == kMaxSteps) {
    setting["refinement"].fail(
        "with a limit of seconds, give it an `end`, or its points could grow without bound");
  }
  if (training.points + training.refinement.total(training.steps()) > kMaxPoints) {
    setting["refinement"].fail(fmt::format("this would make over {} points", kMaxPoints));
  }
  return training;
}

}  // namespace locres
