#include "engine/optimisers/soap.hpp"

#include "kernels/cpu/eigenvectors.hpp"

namespace locres {
namespace {

constexpr std::size_t kAdamArrays = 3;  // the state begins with these
constexpr int kFindAxesEvery = 10;
constexpr double kMomentMemory = 0.99;

AdamSchedule with_soap_betas(AdamSchedule schedule) {
  schedule.beta1 = 0.95;
  schedule.beta2 = 0.99;
  return schedule;
}

}  // namespace

Soap::Soap(FusedLoss& loss, const Parameters& layout, const Tensor& parameters,
           AdamSchedule schedule, const State& state)
    : layout_(layout.list()),
      tape_(parameters.device(), parameters.precision()),
      turned_gradient_(parameters.zeros(parameters.shape())),
      change_(parameters.zeros(parameters.shape())),
      adam_(change_, with_soap_betas(schedule), state),
      steps_(state.empty() ? 0 : static_cast<int>(state.at(0).at(0))) {
  std::size_t next = kAdamArrays;
  const auto square = [&](int size) {
    const Tensor matrix = parameters.zeros({size, size});
    if (!state.empty()) matrix.assign(state.at(next++));
    return matrix;
  };
  for (const Parameter& parameter : layout_) {
    left_.push_back({square(parameter.shape().rows), square(parameter.shape().rows)});
    right_.push_back({square(parameter.shape().columns), square(parameter.shape().columns)});
  }
  track_ = loss.followed_by(track_moments(loss.gradient()));
  update_ = parameters.device()->replayable(
      [this, turn = turn_each(turned_gradient_, loss.gradient(), onto_axes),
       add = add_change(parameters)] {
        turn();
        adam_.apply(turned_gradient_);
        add();
      });
  mean_back_ = turn_each(adam_.mean(), adam_.mean(), back);
  mean_onto_axes_ = turn_each(adam_.mean(), adam_.mean(), onto_axes);
}

Var Soap::turned(Var matrix, std::size_t index, Turn turn) {
  const Var q_left = tape_.leaf(left_[index].axes), q_right = tape_.leaf(right_[index].axes);
  return turn == onto_axes ? matmul(matmul(transpose(q_left), matrix), q_right)
                           : matmul(matmul(q_left, matrix), transpose(q_right));
}

Job Soap::turn_each(const Tensor& to, const Tensor& from, Turn turn) {
  std::vector<Assignment> results;
  for (std::size_t i = 0; const Parameter& parameter : layout_) {
    results.push_back({parameter.view(to), turned(tape_.leaf(parameter.view(from)), i++, turn)});
  }
  return replay(tape_, results);
}

Job Soap::track_moments(const Tensor& gradient) {
  std::vector<Assignment> results;
  const auto track = [&](const Side& side, Var product) {
    results.push_back({side.moment, kMomentMemory * tape_.leaf(side.moment) + product});
  };
  for (std::size_t i = 0; i < layout_.size(); ++i) {
    const Var g = tape_.leaf(layout_[i].view(gradient));
    track(left_[i], matmul(g, transpose(g)));
    track(right_[i], matmul(transpose(g), g));
  }
  return replay(tape_, results);
}

Job Soap::add_change(const Tensor& parameters) {
  std::vector<Assignment> results{{change_, tape_.constant(0, change_.shape())}};
  for (std::size_t i = 0; const Parameter& parameter : layout_) {
    const Tensor w = parameter.view(parameters);
    results.push_back({w, tape_.leaf(w) + turned(tape_.leaf(parameter.view(change_)), i++, back)});
  }
  return replay(tape_, results);
}

// Adam's mean is carried over to the new axes. Its variances stay, since the axes keep their order.
void Soap::find_axes() {
  mean_back_();
  for (const std::vector<Side>* sides : {&left_, &right_}) {
    for (const auto& [moment, axes] : *sides) {
      axes.assign(cpu::eigenvectors(moment.values(), moment.shape().rows));
    }
  }
  mean_onto_axes_();
}

bool Soap::step() {
  track_();
  if (steps_++ % kFindAxesEvery == 0) find_axes();
  update_();
  return true;
}

Optimiser::State Soap::state() const {
  State state = adam_.state();
  for (std::size_t i = 0; i < layout_.size(); ++i) {
    for (const Side& side : {left_[i], right_[i]}) {
      state.insert(state.end(), {side.moment.values(), side.axes.values()});
    }
  }
  return state;
}

}  // namespace locres
