#pragma once

#include "engine/tape.hpp"

namespace locres {

// Lays matrices from the tape out in one buffer, padded as the kernels want them.
class Packing {
 public:
  struct Entry {
    Var var;
    int offset = 0;
    int pitch = 0;

    Tensor view(const Tensor& buffer) const { return buffer.block(offset, var.shape(), pitch); }
  };

  // Stacks the matrices with rows `pitch` apart, unless that was done before; returns the start.
  int place(const std::vector<Var>& matrices, int pitch) {
    const auto [known, is_new] = starts_.try_emplace({matrices, pitch}, size_);
    if (is_new) {
      for (const Var matrix : matrices) {
        entries_.push_back({matrix, size_, pitch});
        size_ += matrix.shape().rows * pitch;
      }
      size_ = round_up(size_, kWidestVector);
    }
    return known->second;
  }

  const std::vector<Entry>& entries() const { return entries_; }
  int size() const { return size_; }

 private:
  static constexpr int kWidestVector = 16;

  std::map<std::pair<std::vector<Var>, int>, int> starts_;
  std::vector<Entry> entries_;
  int size_ = 0;
};

}  // namespace locres
