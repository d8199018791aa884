#include "physics/loss/predictor.hpp"

namespace locres {
namespace {

constexpr int kChunk = 16'384;

}  // namespace

Predictor::Predictor(const Pinn& pinn, const std::vector<Expression>& expressions,
                     const Place& place, const Tensor& parameters)
    : layout_(pinn.problem(), expressions, place),
      width_(expressions.size()),
      points_(std::make_shared<Points>(parameters.device(), layout_.columns(), kChunk)),
      values_(pinn.model(), points_, pinn.equations(expressions, layout_), static_cast<int>(width_),
              parameters) {}

std::vector<double> Predictor::operator()(std::size_t count, const PointAt& point_at) {
  std::vector<double> all, rows;
  all.reserve(count * width_);
  for (std::size_t first = 0; first < count; first += kChunk) {
    rows.clear();
    for (std::size_t i = first; i < std::min(count, first + kChunk); ++i) {
      layout_.append(point_at(i), rows);
    }
    points_->assign(rows);
    const std::vector<double> chunk = values_.run().values();
    all.insert(all.end(), chunk.begin(), chunk.end());
  }
  return all;
}

}  // namespace locres
