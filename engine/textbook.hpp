// A PINN the way PyTorch runs it: the whole batch at once, and one more `grad` for each order of
// derivative. It is slow and plain, and it is the oracle that the fused path is tested against.
#pragma once

#include "engine/loss.hpp"

namespace locres {

class TextbookScope : public Scope {
 public:
  // Each column is a leaf with a row for each point.
  TextbookScope(Tape& tape, const Weights& weights, const Model& model, std::vector<Var> columns)
      : Scope(tape, weights), model_(model), columns_(std::move(columns)) {}

  Var column(int index) override { return columns_.at(index); }
  Var field(int network, int output) override;
  Var d(Var expression, int axis) override;

  std::vector<Var> record(const Equations& equations);

 private:
  Var per_point(Var expression) const { return broadcast(expression, columns_.front().shape()); }

  const Model& model_;
  std::vector<Var> columns_;
  std::map<int, Var> outputs_;  // by network
};

struct TextbookLoss {
  LossValue value;
  std::vector<double> gradient;
};

// Both run on the device, and in the precision, of `parameters`.
TextbookLoss textbook_loss(const Model& model, const Loss& loss, const Tensor& parameters);

// A row for each point and a column for each equation.
std::vector<double> textbook_values(const Model& model, const Points& points,
                                    const Equations& equations, const Tensor& parameters);

}  // namespace locres
