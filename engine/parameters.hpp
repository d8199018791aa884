// Everything that is trained lives in one flat, unpadded vector. This is its table of contents.
#pragma once

#include <string>

#include "engine/tape.hpp"

namespace locres {

struct Parameter {
  std::string name;
  std::vector<int> dimensions;  // none, one or two, as in the weights file
  double start = 0;             // initial values are uniform in start ± spread
  double spread = 0;
  int offset = 0;

  Shape shape() const;
  int size() const { return static_cast<int>(shape().size()); }
  Tensor view(const Tensor& flat) const { return flat.block(offset, shape(), shape().columns); }
};

// A tape leaf for each parameter, at the index that `Parameters::add` gave.
using Weights = std::vector<Var>;

class Parameters {
 public:
  int add(Parameter parameter);
  void set_prefix(std::string prefix) { prefix_ = std::move(prefix); }  // of the names to come

  const std::vector<Parameter>& list() const { return list_; }
  int size() const { return size_; }

  std::vector<double> initial_values(std::uint64_t seed) const;
  Weights leaves(Tape& tape, const Tensor& flat) const;

 private:
  std::vector<Parameter> list_;
  int size_ = 0;
  std::string prefix_;
};

}  // namespace locres
