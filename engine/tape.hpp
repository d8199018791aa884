// The tape: a list of operations, each after its inputs. Read on in this order, or take the tour
// in docs/tour/:
//
//   tape.hpp        what is recorded        ops.hpp        how to write it down
//   grad.cpp        the derivative rules    textbook.cpp   a PINN by nested `grad`: the oracle
//   plan/plan.hpp   the same recording, fused
//
//   Tape tape(device, Precision::f64);
//   Var x = tape.leaf({1, 1}, {0.5});
//   Var y = tanh(x * x);
//   Var curvature = grad(grad(y, x), x);      // gradients are more nodes, so `grad` nests
//   curvature.value().values();               // nothing is computed until now
#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "engine/tensor.hpp"

namespace locres {

enum class Op : std::uint8_t { leaf, constant, arithmetic, matmul, transpose, columns, pad };

// What a node depends on. Leaves declare it, and every other node inherits from its inputs.
struct Depends {
  bool on_points = false;
  bool on_parameters = false;
};

struct Node {
  Op op = Op::leaf;
  Shape shape{};
  int a = -1;  // the inputs' places on the tape
  int b = -1;
  Arithmetic arithmetic{};
  int first_column = 0;  // of `columns` in its input, or of the input in `pad`
  double number = 0;     // a constant's every element
  Depends depends{};
};

class Tape;

// A handle to a node, valid while its tape lives.
struct Var {
  Tape* tape = nullptr;
  int id = -1;

  explicit operator bool() const { return id >= 0; }
  auto operator<=>(const Var&) const = default;

  const Node& node() const;
  Shape shape() const { return node().shape; }
  Var a() const { return {tape, node().a}; }
  Var b() const { return {tape, node().b}; }
  bool is_constant() const { return node().op == Op::constant; }
  bool is(double number) const { return is_constant() && node().number == number; }
  bool varies() const { return node().depends.on_points; }
  bool trained() const { return node().depends.on_parameters; }

  Var constant(double number, Shape shape = {}) const;  // on the same tape
  Tensor value() const;
};

class Tape {
 public:
  Tape(Device device, Precision precision) : device_(std::move(device)), precision_(precision) {}
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  Var leaf(Tensor value, Depends depends = {});
  Var leaf(Shape shape, const std::vector<double>& values, Depends depends = {});
  Var symbol(Shape shape = {});  // a per-point leaf without a value, for the planner
  Var constant(double number, Shape shape = {});

  // Appends a node, unless an equal or plainly simpler one serves.
  Var record(Node node);

  const Node& node(int id) const { return nodes_[id]; }
  int size() const { return static_cast<int>(nodes_.size()); }
  const Device& device() const { return device_; }
  Precision precision() const { return precision_; }

  // The roots and all that they are computed from, in the tape's order.
  std::vector<Var> ancestors(const std::vector<Var>& roots);

  // Gives memory to each ancestor that has none, and returns the ops that fill it. Running them
  // again after a leaf has changed brings the roots up to date.
  std::vector<TensorOp> schedule(const std::vector<Var>& roots);
  Tensor value(Var var);

 private:
  using Key = std::tuple<Op, Shape, int, int, Arithmetic::Kind, Function, int, std::uint64_t>;

  Var append(const Node& node);
  Var simplify(const Node& node);
  Tensor place(const Node& node, std::vector<TensorOp>& ops);

  Device device_;
  Precision precision_;
  std::deque<Node> nodes_;
  std::deque<Tensor> values_;
  std::map<Key, int> recorded_;
};

inline const Node& Var::node() const { return tape->node(id); }
inline Var Var::constant(double number, Shape shape) const { return tape->constant(number, shape); }
inline Tensor Var::value() const { return tape->value(*this); }

// Records the roots again, with each key of `replacements` swapped for its value.
std::vector<Var> substitute(std::vector<Var> roots, std::map<Var, Var> replacements);

}  // namespace locres
