#include "engine/tensor.hpp"

#include <stdexcept>

namespace locres {
namespace {

void require(bool condition, const char* problem) {
  if (!condition) throw std::invalid_argument(problem);
}

}  // namespace

Tensor::Tensor(Device device, Precision precision, Shape shape)
    : device_(std::move(device)),
      memory_(device_->allocate(shape.size() * size_of(precision))),
      precision_(precision),
      view_{memory_.get(), shape.rows, shape.columns, shape.columns, 1} {}

Tensor::Tensor(Device device, Precision precision, Shape shape, std::span<const double> values)
    : Tensor(std::move(device), precision, shape) {
  assign(values);
}

Tensor Tensor::transposed() const {
  Tensor result = *this;
  result.view_ = {view_.data, view_.columns, view_.rows, view_.column_stride, view_.row_stride};
  return result;
}

Tensor Tensor::columns(int first, int count) const {
  require(first >= 0 && count >= 0 && first + count <= view_.columns, "slice is out of range");
  Tensor result = *this;
  result.view_.data = block(first * view_.column_stride, {}, 0).data();
  result.view_.columns = count;
  return result;
}

Tensor Tensor::rows(int first, int count) const {
  return transposed().columns(first, count).transposed();
}

Tensor Tensor::broadcast(Shape shape) const {
  require((view_.rows == 1 || view_.rows == shape.rows) &&
              (view_.columns == 1 || view_.columns == shape.columns),
          "only a single row or column can be broadcast");
  Tensor result = *this;
  result.view_ = {view_.data, shape.rows, shape.columns, view_.rows == 1 ? 0 : view_.row_stride,
                  view_.columns == 1 ? 0 : view_.column_stride};
  return result;
}

Tensor Tensor::block(std::int64_t offset, Shape shape, int pitch) const {
  Tensor result = *this;
  result.view_ = {static_cast<std::byte*>(view_.data) + offset * size_of(precision_), shape.rows,
                  shape.columns, pitch, 1};
  return result;
}

bool Tensor::contiguous() const {
  return (view_.columns == 1 || view_.column_stride == 1) &&
         (view_.rows == 1 || view_.row_stride == view_.columns);
}

std::vector<double> Tensor::values() const {
  if (shape().size() == 0) return {};
  if (!contiguous()) {
    const Tensor packed(device_, precision_, shape());
    device_->run(copy_op(packed, *this));
    return packed.values();
  }
  return with_scalar(precision_, [&]<class T>(T) {
    std::vector<T> host(shape().size());
    device_->download(host.data(), data(), host.size() * sizeof(T));
    return std::vector<double>(host.begin(), host.end());
  });
}

void Tensor::assign(std::span<const double> values) const {
  require(values.size() == shape().size(), "the values do not fill the tensor");
  require(contiguous(), "only a contiguous tensor can be assigned");
  if (precision_ == Precision::f64) {
    device_->upload(data(), values.data(), values.size_bytes());
  } else {
    const std::vector<float> rounded(values.begin(), values.end());
    device_->upload(data(), rounded.data(), rounded.size() * sizeof(float));
  }
}

TensorOp copy_op(const Tensor& to, const Tensor& from) {
  const Matrix source = from.broadcast(to.shape()).matrix();
  return {to.precision(), false,  {Arithmetic::unary, function_id<Identity>},
          to.matrix(),    source, source};
}

}  // namespace locres
