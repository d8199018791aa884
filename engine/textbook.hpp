// A PINN the way PyTorch runs it: the whole batch at once, and one more `grad` for each order of
// derivative. It is slow and plain, and it is the oracle that the fused path is tested against.
#pragma once

#include "engine/loss.hpp"

namespace locres {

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
