#include "engine/optimisers/adam.hpp"

namespace locres {

AdamUpdate::AdamUpdate(Tensor parameters, AdamSchedule schedule, const Optimiser::State& state)
    : parameters_(std::move(parameters)),
      mean_(parameters_.device(), parameters_.precision(), parameters_.shape()),
      variance_(parameters_.device(), parameters_.precision(), parameters_.shape()),
      clock_(parameters_.device()->allocate(sizeof(AdamClock))),
      schedule_(schedule) {
  if (state.empty()) return;
  mean_.assign(state.at(1));
  variance_.assign(state.at(2));
  const AdamClock clock{.step = static_cast<int>(state.at(0).at(0))};
  parameters_.device()->upload(clock_.get(), &clock, sizeof clock);
}

void AdamUpdate::apply(const Tensor& gradient) {
  parameters_.device()->run(AdamStep{.precision = parameters_.precision(),
                                     .size = parameters_.shape().columns,
                                     .parameters = parameters_.data(),
                                     .gradient = gradient.data(),
                                     .mean = mean_.data(),
                                     .variance = variance_.data(),
                                     .clock = static_cast<AdamClock*>(clock_.get()),
                                     .schedule = schedule_});
}

Optimiser::State AdamUpdate::state() const {
  AdamClock clock;
  parameters_.device()->download(&clock, clock_.get(), sizeof clock);
  return {{static_cast<double>(clock.step)}, mean_.values(), variance_.values()};
}

}  // namespace locres
