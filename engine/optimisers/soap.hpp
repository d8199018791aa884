// SOAP (Vyas and others, 2024; for PINNs, arXiv 2502.00604): Adam, run on axes that are turned to
// suit each weight matrix. With G its gradient,
//
//   L, R        running means of G Gᵀ and Gᵀ G
//   Q_L, Q_R    their eigenvectors, found again every few steps
//   W ← W + Q_L · Adam(Q_Lᵀ G Q_R) · Q_Rᵀ
//
// A bias is a matrix of one row.
#pragma once

#include "engine/optimisers/adam.hpp"

namespace locres {

class Soap final : public Optimiser {
 public:
  Soap(FusedLoss& loss, const Parameters& layout, const Tensor& parameters, AdamSchedule schedule,
       const State& state = {});

  bool step() override;
  State state() const override;

 private:
  // The rows' or the columns' side of one matrix.
  struct Side {
    Tensor moment, axes;
  };
  enum Turn : std::uint8_t { onto_axes, back };

  Var turned(Var matrix, std::size_t index, Turn turn);
  Job turn_each(const Tensor& to, const Tensor& from, Turn turn);
  Job track_moments(const Tensor& gradient);
  Job add_change(const Tensor& parameters);
  void find_axes();

  std::vector<Parameter> layout_;
  Tape tape_;
  std::vector<Side> left_, right_;
  Tensor turned_gradient_, change_;
  AdamUpdate adam_;  // of `change_`, which is zero before each step
  int steps_ = 0;
  Job track_, update_, mean_back_, mean_onto_axes_;
};

}  // namespace locres
