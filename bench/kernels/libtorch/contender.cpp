// The kernel benchmark's workloads in eager LibTorch, with nested autograd.
#define TORCH_ASSERT_ONLY_METHOD_OPERATORS  // a header for each function compiles sooner

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/linspace.h>
#include <ATen/ops/ones_like.h>
#include <ATen/ops/softplus.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/cuda.h>

#include <map>

#include "../workload.hpp"

namespace locres {
namespace {

using at::Tensor;
using Tensors = std::vector<Tensor>;

Tensor upload(const std::vector<double>& values, at::TensorOptions options) {
  return at::tensor(values, at::kDouble).to(options);
}

std::vector<double> download(const Tensor& tensor) {
  const Tensor host = tensor.detach().to(at::kCPU, at::kDouble).contiguous();
  return {host.const_data_ptr<double>(), host.const_data_ptr<double>() + host.numel()};
}

Tensor derivative(const Tensor& y, const Tensor& x, bool create_graph) {
  return torch::autograd::grad({y}, {x}, {at::ones_like(y)}, true, create_graph).front();
}

// The operator behind torch.optim.Adam(fused=True), which is faster than torch::optim::Adam.
class FusedAdam {
 public:
  FusedAdam(at::TensorList parameters, double rate)
      : parameters_(parameters.vec()),
        step_(at::zeros({}, parameters.front().options().dtype(at::kFloat))),
        steps_(parameters.size(), step_),
        rate_(rate) {
    for (const Tensor& parameter : parameters) {
      means_.push_back(at::zeros_like(parameter));
      variances_.push_back(at::zeros_like(parameter));
    }
  }

  void step(at::TensorList gradients) {
    const at::NoGradGuard no_grad;
    step_ += 1;
    at::_fused_adam_(parameters_, gradients, means_, variances_, {}, steps_, rate_, 0.9, 0.999, 0,
                     1e-8, false, false);
  }

 private:
  Tensors parameters_, means_, variances_;
  Tensor step_;
  Tensors steps_;
  double rate_;
};

class Runner {
 public:
  Runner(const Workload& workload, at::TensorOptions options)
      : task_(workload.task),
        order_(workload.order),
        m_(workload.m),
        sigma_(workload.sigma),
        points_(upload(workload.points, options).view({-1, 2})),
        scores_(upload(workload.scores, options)) {
    const Tensor flat_gradient = upload(workload.gradient, options);
    for (std::int64_t offset = 0; const auto& [name, dimensions, values] : workload.parameters) {
      parameters_.push_back(upload(values, options).view(dimensions).clone());
      named_[name] = parameters_.back().requires_grad_(task_ != Workload::forward);
      gradients_.push_back(flat_gradient.narrow(0, offset, std::ssize(values)).view(dimensions));
      offset += std::ssize(values);
    }
    if (named_.contains("encoder.a_raw")) {
      grid_ = at::linspace(-1, 1, named_["encoder.a_raw"].size(1), options);
    }
    points_.requires_grad_(order_ != 0);
    adams_ = {{at::TensorList(parameters_).slice(0, parameters_.size() - 1), Workload::kRate},
              {parameters_.back(), Workload::kDeltaRate}};
  }

  void run() {
    switch (task_) {
      case Workload::forward: output_ = quantity(); break;
      case Workload::reverse: reverse(); break;
      case Workload::step: reverse(); [[fallthrough]];
      case Workload::adam: update(); break;
      case Workload::top_m: select(); break;
    }
  }

  Arrays result() const {
    if (task_ == Workload::step || task_ == Workload::adam) {
      Tensors flat;
      for (const Tensor& parameter : parameters_) flat.push_back(parameter.flatten());
      return {download(at::cat(flat))};
    }
    Arrays arrays{download(output_)};
    if (task_ != Workload::reverse) return arrays;
    for (const Tensor& gradient : gradients_) arrays.push_back(download(gradient));
    return arrays;
  }

 private:
  Tensor linear(const std::string& name, const Tensor& x) const {
    return at::linear(x, named_.at(name + ".weight"), named_.at(name + ".bias"));
  }

  Tensor encode(const Tensor& s) const {
    const Tensor centres = (1 + 0.5 * named_.at("encoder.a_raw").tanh()) * grid_;
    const Tensor b = 0.1 + at::softplus(named_.at("encoder.b_raw"));
    const Tensor exponent = -0.5 / ((b * sigma_).square() + 1e-8);
    return at::cat({s, ((s.unsqueeze(2) - centres).square() * exponent).exp().flatten(1)}, 1);
  }

  Tensor network() const {
    Tensor h = linear("input", grid_.defined() ? encode(points_) : points_).tanh();
    for (int i = 0;; ++i) {
      const std::string block = "blocks." + std::to_string(i);
      if (!named_.contains(block + ".linear1.bias")) return linear("output", h).squeeze(1);
      h = h + linear(block + ".linear2", linear(block + ".linear1", h).tanh());
    }
  }

  Tensor quantity() const {
    const bool is_residual = order_ == Workload::kEkdvResidual;
    const int top = is_residual ? 3 : order_;
    Tensors d_x{network()};
    Tensor u_t;
    for (int order = 1; order <= top; ++order) {
      const Tensor both =
          derivative(d_x.back(), points_, order < top || task_ != Workload::forward);
      d_x.push_back(both.select(1, 0));
      if (order == 1 && is_residual) u_t = both.select(1, 1);
    }
    const Tensor& u = d_x.front();
    return is_residual ? u_t + (0.04 + u - u * u) * d_x[1] + d_x[3] : d_x.back();
  }

  void reverse() {
    const Tensor variance = parameters_.back().square() + 1;
    const Tensor loss = (quantity().square().mean() / (2 * variance) + variance.log()).sum();
    gradients_ = torch::autograd::grad({loss}, parameters_, {}, false, false, true);
    for (std::size_t i = 0; i < gradients_.size(); ++i) {
      // A derivative of u does not depend on the last biases.
      gradients_[i] =
          gradients_[i].defined() ? gradients_[i].contiguous() : at::zeros_like(parameters_[i]);
    }
    output_ = loss.detach();
  }

  void update() {
    adams_.front().step(at::TensorList(gradients_).slice(0, gradients_.size() - 1));
    adams_.back().step(gradients_.back());
  }

  // In their original order, as ours leaves them.
  void select() {
    const Tensor best = std::get<1>(scores_.topk(m_, 0, true, false));
    output_ = points_.index_select(0, std::get<0>(best.sort()));
  }

  Workload::Task task_;
  int order_, m_;
  double sigma_;
  Tensor points_, scores_, grid_, output_;
  Tensors parameters_, gradients_;
  std::map<std::string, Tensor> named_;
  std::vector<FusedAdam> adams_;
};

}  // namespace

void locres_libtorch_contender(const Workload& workload, Contender& contender) {
  const auto runner =
      std::make_shared<Runner>(workload, at::TensorOptions(workload.on_gpu ? at::kCUDA : at::kCPU)
                                             .dtype(workload.is_f64 ? at::kDouble : at::kFloat));
  contender.run = [runner] { runner->run(); };
  contender.wait = [on_gpu = workload.on_gpu] {
    if (on_gpu) torch::cuda::synchronize();
  };
  contender.result = [runner] { return runner->result(); };
}

}  // namespace locres
