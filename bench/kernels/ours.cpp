#include "bench/kernels/ours.hpp"

#include "engine/optimisers/adam.hpp"
#include "engine/plan/fused.hpp"
#include "engine/support/random.hpp"
#include "engine/textbook.hpp"
#include "physics/loss/weighting.hpp"

namespace locres {
namespace {

constexpr int kX = 0, kT = 1, kAxes = 2;

std::vector<double> random_values(int count, std::string_view purpose) {
  Random random(0, purpose);
  std::vector<double> values(count);
  for (double& value : values) value = random.uniform(-1, 1);
  return values;
}

Equations quantity(int order) {
  return [order](Scope& scope) -> std::vector<Var> {
    const Var u = scope.field(0, 0);
    const auto d_x = [&](int times) {
      Var derivative = u;
      for (int i = 0; i < times; ++i) derivative = scope.d(derivative, kX);
      return derivative;
    };
    if (order != Workload::kEkdvResidual) return {d_x(order)};
    return {scope.d(u, kT) + (0.04 + u - u * u) * d_x(1) + d_x(3)};
  };
}

// A side's own copy of a workload, on the device.
struct Operands {
  explicit Operands(const Bench& bench)
      : model(bench.model),
        parameters(bench.device, bench.workload.is_f64 ? Precision::f64 : Precision::f32,
                   {1, model.parameters.size()}, model.parameters.initial_values(0)),
        points(std::make_shared<Points>(bench.device, kAxes, bench.workload.points)),
        equations(quantity(bench.workload.order)),
        loss{1, {{points, equations, {0}}}, bench.weighting},
        adam(parameters, {Workload::kRate, Workload::kDeltaRate, model.parameters.size() - 1}) {}

  Tensor like_parameters(std::span<const double> values) const {
    return {parameters.device(), parameters.precision(), parameters.shape(), values};
  }
  Arrays loss_and_gradient(double total, const Tensor& gradient) const {
    Arrays arrays{{total}};
    for (const Parameter& parameter : model.parameters.list()) {
      arrays.push_back(parameter.view(gradient).values());
    }
    return arrays;
  }

  Model model;
  Tensor parameters;
  std::shared_ptr<Points> points;
  Equations equations;
  Loss loss;
  AdamUpdate adam;
};

Contender contender(const Bench& bench, std::function<void()> run, std::function<Arrays()> result) {
  return {std::move(run), [device = bench.device] { device->wait(); }, std::move(result)};
}

Contender top_m_contender(const Bench& bench, const std::shared_ptr<Points>& candidates) {
  const int m = bench.workload.m;
  const Tensor scores(bench.device, Precision::f64, {candidates->count(), 1},
                      bench.workload.scores);
  const auto chosen = std::make_shared<Points>(bench.device, kAxes, m);
  const auto run = [=] {
    chosen->assign({});
    chosen->append_top(*candidates, scores, m);
  };
  return contender(bench, run, [=] { return Arrays{chosen->rows().values()}; });
}

}  // namespace

Bench::Bench(Workload outline, const NetworkSettings& network, int points, Device device)
    : workload(std::move(outline)), device(std::move(device)) {
  model.networks = {
      make_network(architecture_of(network), {{kX, {-1, 1}}, {kT, {-1, 1}}}, 1, model.parameters)};
  weighting = make_weighting({}, 1, model.parameters);

  const std::vector<double> values = model.parameters.initial_values(0);
  for (const Parameter& parameter : model.parameters.list()) {
    const auto first = values.begin() + parameter.offset;
    workload.parameters.push_back({parameter.name,
                                   {parameter.dimensions.begin(), parameter.dimensions.end()},
                                   {first, first + parameter.size()}});
  }
  workload.on_gpu = this->device->name() == "cuda";
  workload.sigma = network.sigma;
  workload.points = random_values(kAxes * points, "points");
  workload.scores = random_values(points, "scores");
  workload.gradient = random_values(model.parameters.size(), "gradient");
}

Contender fused_contender(const Bench& bench) {
  const auto own = std::make_shared<Operands>(bench);
  const auto parameters = [=] { return Arrays{own->parameters.values()}; };
  const Workload::Task task = bench.workload.task;
  if (task == Workload::top_m) return top_m_contender(bench, own->points);
  if (task == Workload::adam) {
    const Tensor gradient = own->like_parameters(bench.workload.gradient);
    return contender(bench, [=] { own->adam.apply(gradient); }, parameters);
  }
  if (task == Workload::forward) {
    const auto fused =
        std::make_shared<FusedValues>(own->model, own->points, own->equations, 1, own->parameters);
    const auto values = std::make_shared<Tensor>();
    return contender(
        bench, [=] { *values = fused->run(); }, [=] { return Arrays{values->values()}; });
  }
  const auto fused = std::make_shared<FusedLoss>(own->model, own->loss, own->parameters);
  if (task == Workload::reverse) {
    return contender(
        bench, [=] { fused->run(); },
        [=] { return own->loss_and_gradient(fused->value().total, fused->gradient()); });
  }
  return contender(bench, fused->followed_by([=] { own->adam.apply(fused->gradient()); }),
                   parameters);
}

Contender tape_contender(const Bench& bench) {
  const auto own = std::make_shared<Operands>(bench);
  const Workload::Task task = bench.workload.task;
  if (task == Workload::forward) {
    const auto values = std::make_shared<std::vector<double>>();
    const auto run = [=] {
      *values = textbook_values(own->model, *own->points, own->equations, own->parameters);
    };
    return contender(bench, run, [=] { return Arrays{*values}; });
  }
  const auto last = std::make_shared<TextbookLoss>();
  const auto reverse = [=] { *last = textbook_loss(own->model, own->loss, own->parameters); };
  if (task == Workload::reverse) {
    return contender(bench, reverse, [=] {
      return own->loss_and_gradient(last->value.total, own->like_parameters(last->gradient));
    });
  }
  const auto step = [=] {
    reverse();
    own->adam.apply(own->like_parameters(last->gradient));
  };
  return contender(bench, step, [=] { return Arrays{own->parameters.values()}; });
}

}  // namespace locres
