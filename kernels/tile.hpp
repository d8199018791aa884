// A tile of points as the interpreters see it, and the batches that tiles are cut from.
#pragma once

#include "kernels/program.hpp"

namespace locres {

// Points in device memory, and where their results go.
struct Batch {
  const double* columns = nullptr;  // capacity × column_count, coordinates first
  int column_count = 0;
  int capacity = 0;
  const int* count = nullptr;  // on the device, so that adding points changes no launch
  double* outputs = nullptr;   // capacity × output_count
  int output_count = 0;
};

template <class T>
struct Tile {
  Batch batch;
  int first = 0;  // the tile's first point in the batch
  int points = 0;
  T* slots = nullptr;
  double* registers = nullptr;  // instruction × point
  const JetTerm* jet_terms = nullptr;
  const Instruction* instructions = nullptr;
  const T* uniforms = nullptr;
  T* gradient = nullptr;
  std::int64_t gradient_stride = 0;  // zero sums over the points; otherwise each has its own row

  // Stream s of point p is row s · points + p.
  LOCRES_RULE T* row(Slot slot, int index = 0) const {
    return slots + (slot.offset * points + index * slot.pitch);
  }
  LOCRES_RULE double column(int point, int index) const {
    return batch.columns[std::int64_t{first + point} * batch.column_count + index];
  }
  LOCRES_RULE double& output(int point, int index) const {
    return batch.outputs[std::int64_t{first + point} * batch.output_count + index];
  }
  LOCRES_RULE T* gradient_of(int point) const {
    return gradient + (first + point) * gradient_stride;
  }
};

// As std::visit, which device code cannot call.
template <class... Op, class Body>
LOCRES_RULE void visit_op(const std::variant<Op...>& op, Body body) {
  static_cast<void>(((std::get_if<Op>(&op) && (body(*std::get_if<Op>(&op)), true)) || ...));
}

}  // namespace locres
