#include "physics/dataset.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "physics/parser.hpp"

namespace locres {
namespace {

// Adds level · σ · N(0, 1) to each value, where σ is the deviation of its column.
void add_noise(std::vector<double>& values, std::size_t columns, double level, Random random) {
  for (std::size_t column = 0; column < columns; ++column) {
    double count = 0, mean = 0, spread = 0;  // Welford's running variance
    for (std::size_t i = column; i < values.size(); i += columns) {
      if (std::isnan(values[i])) continue;
      const double step = values[i] - mean;
      mean += step / ++count;
      spread += step * (values[i] - mean);
    }
    for (std::size_t i = column; i < values.size(); i += columns) {
      values[i] += level * std::sqrt(spread / count) * random.normal();
    }
  }
}

// The first `count` of a shuffle.
Samples draw(const Samples& all, int count, std::size_t dimensions, Random random) {
  if (count == 0 || count >= all.count) return all;
  std::vector<std::size_t> order(all.count);
  std::iota(order.begin(), order.end(), 0);
  Samples drawn{all.quantities, {}, {}, count};
  const std::size_t width = all.quantities.size();
  for (int i = 0; i < count; ++i) {
    std::swap(order[i], order[i + random.below(all.count - i)]);
    std::copy_n(&all.coordinates[order[i] * dimensions], dimensions,
                std::back_inserter(drawn.coordinates));
    std::copy_n(&all.values[order[i] * width], width, std::back_inserter(drawn.values));
  }
  return drawn;
}

class DatasetMaker {
 public:
  DatasetMaker(const Pinn& pinn, const Device& device)
      : pinn_(pinn),
        problem_(pinn.problem()),
        dimensions_(problem_.domain.dimensions()),
        unused_parameters_(device, Precision::f64, {1, pinn.model().parameters.size()}) {}

  Dataset make() && {
    dataset_.sets.push_back({"residual", "inside the domain", dimensions_,
                             problem_.domain.sample(problem_.training.points, random("points")),
                             pinn_.equations(problem_.equations),
                             std::vector<int>(problem_.equations.size(), pinn_.term("residual"))});
    for (const Condition& condition : problem_.conditions) add(condition);
    for (const Data& data : problem_.data) add(data);
    set_reference(problem_.reference);
    return std::move(dataset_);
  }

 private:
  Random random(std::string_view purpose) const {
    return problem_.training.random(fmt::format("{} {}", purpose, dataset_.sets.size()));
  }

  Samples read(const DataSource& source) {
    Samples samples = read_samples(source, problem_.domain);
    if (samples.outside > 0) {
      dataset_.notes.push_back(fmt::format("{}: {} rows lie outside the domain, and are left out",
                                           source.place, samples.outside));
    }
    return samples;
  }

  // Residuals weight · (expression − target), where each point carries its targets and weights.
  PointSet& add_fit(std::string label, const std::vector<Expression>& expressions,
                    const Samples& targets, double weight, const std::string& term) {
    const int width = static_cast<int>(expressions.size());
    PointSet& set = dataset_.sets.emplace_back();
    set.kind = term;
    set.label = std::move(label);
    set.columns = dimensions_ + 2 * width;
    set.terms.assign(width, pinn_.term(term));
    for (std::size_t i = 0; i < static_cast<std::size_t>(targets.count); ++i) {
      std::copy_n(&targets.coordinates[i * dimensions_], dimensions_, std::back_inserter(set.rows));
      for (const double target : std::span(targets.values).subspan(i * width, width)) {
        const bool observed = !std::isnan(target);
        set.rows.insert(set.rows.end(), {observed ? target : 0, observed ? std::sqrt(weight) : 0});
      }
    }
    set.residuals = [predict = pinn_.equations(expressions), first = dimensions_](Scope& scope) {
      std::vector<Var> residuals = predict(scope);
      for (int column = first; Var& residual : residuals) {
        residual = (residual - scope.column(column)) * scope.column(column + 1);
        column += 2;
      }
      return residuals;
    };
    return set;
  }

  // A known right side is computed once, here, and becomes the target.
  void add(const Condition& condition) {
    std::vector<Expression> fitted, known;
    for (const Equation& hold : condition.holds) {
      const bool is_known = hold.right->fields == 0 && hold.right->unknowns == 0;
      fitted.push_back(is_known ? hold.left : hold.residual());
      known.push_back(is_known ? hold.right : number(0));
    }
    Random placing = random("points");
    Samples targets =
        exact(known, problem_.domain.sample(condition.faces, condition.points, placing),
              fmt::format("the condition at \"{}\"", condition.at));
    if (condition.noise > 0)
      add_noise(targets.values, known.size(), condition.noise, random("noise"));
    add_fit("at " + condition.at, fitted, targets, condition.weight,
            condition.is_initial ? "initial" : "boundary");
  }

  void add(const Data& data) {
    Samples observed = draw(read(data.source), data.points, dimensions_, random("rows"));
    if (data.noise > 0)
      add_noise(observed.values, observed.quantities.size(), data.noise, random("noise"));
    std::string label = "with observations of";
    for (const Quantity& quantity : observed.quantities) label += " " + quantity.name;
    PointSet& set =
        add_fit(label, expressions_of(observed.quantities), observed, data.weight, "data");
    if (!data.collocate) return;

    // One pass through the network then serves both terms.
    const PointSet& interior = dataset_.sets.front();
    set.label += ", where the equations hold too";
    set.terms.insert(set.terms.end(), interior.terms.begin(), interior.terms.end());
    set.residuals = [misfits = set.residuals, equations = interior.residuals](Scope& scope) {
      std::vector<Var> residuals = misfits(scope);
      for (const Var residual : equations(scope)) residuals.push_back(residual);
      return residuals;
    };
  }

  void set_reference(const Reference& reference) {
    if (reference.source) dataset_.reference = read(*reference.source);
    if (reference.exact.empty()) return;
    dataset_.reference = exact(expressions_of(reference.exact),
                               problem_.domain.grid(reference.grid), "the exact solution");
    for (const Quantity& solution : reference.exact) {
      dataset_.reference.quantities.push_back(
          {solution.name, parse_expression(solution.name, problem_.names)});
    }
  }

  // The values of expressions in the coordinates alone.
  Samples exact(const std::vector<Expression>& expressions, std::vector<double> coordinates,
                const std::string& what) const {
    Samples samples;
    samples.count = static_cast<int>(coordinates.size() / dimensions_);
    samples.values = pinn_.evaluate(expressions, coordinates, unused_parameters_);
    for (std::size_t i = 0; i < samples.values.size(); ++i) {
      if (std::isfinite(samples.values[i])) continue;
      const auto point =
          std::span(coordinates).subspan(i / expressions.size() * dimensions_, dimensions_);
      throw InputError("{}: {} is not a finite number at ({:g})", problem_.file.string(), what,
                       fmt::join(point, ", "));
    }
    samples.coordinates = std::move(coordinates);
    return samples;
  }

  const Pinn& pinn_;
  const Problem& problem_;
  int dimensions_;
  Tensor unused_parameters_;
  Dataset dataset_;
};

}  // namespace

std::shared_ptr<Points> PointSet::upload(const Device& device, int spare) const {
  auto points = std::make_shared<Points>(device, columns, count() + spare);
  points->assign(rows);
  return points;
}

Dataset make_dataset(const Pinn& pinn, const Device& device) {
  return DatasetMaker(pinn, device).make();
}

}  // namespace locres
