#include "engine/adam.hpp"

namespace locres {

Adam::Adam(Tensor parameters, AdamSchedule schedule, const AdamState& state)
    : parameters_(std::move(parameters)),
      mean_(parameters_.device(), parameters_.precision(), parameters_.shape()),
      variance_(parameters_.device(), parameters_.precision(), parameters_.shape()),
      clock_(parameters_.device()->allocate(sizeof(AdamClock))),
      schedule_(schedule) {
  if (state.mean.empty()) return;
  mean_.assign(state.mean);
  variance_.assign(state.variance);
  const AdamClock clock{.step = state.step};
  parameters_.device()->upload(clock_.get(), &clock, sizeof clock);
}

void Adam::step(const Tensor& gradient) {
  parameters_.device()->run(AdamStep{.precision = parameters_.precision(),
                                     .size = parameters_.shape().columns,
                                     .parameters = parameters_.data(),
                                     .gradient = gradient.data(),
                                     .mean = mean_.data(),
                                     .variance = variance_.data(),
                                     .clock = static_cast<AdamClock*>(clock_.get()),
                                     .schedule = schedule_});
}

AdamState Adam::state() const {
  AdamClock clock;
  parameters_.device()->download(&clock, clock_.get(), sizeof clock);
  return {clock.step, mean_.values(), variance_.values()};
}

}  // namespace locres
