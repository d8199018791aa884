#include "engine/tape.hpp"

#include <bit>
#include <stdexcept>

namespace locres {

Var Tape::append(const Node& node) {
  nodes_.push_back(node);
  values_.emplace_back();
  return {this, size() - 1};
}

Var Tape::leaf(Tensor value, Depends depends) {
  if (value.device() != device_ || value.precision() != precision_) {
    throw std::invalid_argument("a leaf must have its tape's device and precision");
  }
  const Var leaf = append({.shape = value.shape(), .depends = depends});
  values_.back() = std::move(value);
  return leaf;
}

Var Tape::leaf(Shape shape, const std::vector<double>& values, Depends depends) {
  return leaf(Tensor(device_, precision_, shape, values), depends);
}

Var Tape::symbol(Shape shape) { return append({.shape = shape, .depends = {.on_points = true}}); }

Var Tape::constant(double number, Shape shape) {
  return record({.op = Op::constant, .shape = shape, .number = number});
}

Var Tape::record(Node node) {
  if (const Var simpler = simplify(node)) return simpler;
  const auto [entry, is_new] = recorded_.try_emplace(
      {node.op, node.shape, node.a, node.b, node.arithmetic.kind, node.arithmetic.function,
       node.first_column, std::bit_cast<std::uint64_t>(node.number)},
      size());
  if (!is_new) return {this, entry->second};
  node.depends = {};
  for (const Var input : {Var{this, node.a}, Var{this, node.b}}) {
    node.depends.on_points |= input && input.varies();
    node.depends.on_parameters |= input && input.trained();
  }
  return append(node);
}

// The chain rule breeds zeros and ones. Dropping them keeps nested gradients small, and shows the
// planner which coefficients are the same at every point.
Var Tape::simplify(const Node& node) {
  const Var a{this, node.a}, b{this, node.b};
  const auto unchanged = [&](Var input) { return input.shape() == node.shape; };
  switch (node.op) {
    case Op::arithmetic: {
      const Arithmetic::Kind kind = node.arithmetic.kind;
      if (a.is_constant() && (!b || b.is_constant())) {
        return constant(calculate(node.arithmetic, a.node().number, b ? b.node().number : 0),
                        node.shape);
      }
      if (kind == Arithmetic::unary) return {};
      if (kind == Arithmetic::multiply && (a.is(0) || b.is(0))) return constant(0, node.shape);
      if (kind == Arithmetic::divide && a.is(0)) return constant(0, node.shape);
      const double neutral = kind == Arithmetic::add ? 0 : 1;
      const bool commutes = kind == Arithmetic::add || kind == Arithmetic::multiply;
      if (b.is(neutral) && unchanged(a)) return a;
      return commutes && a.is(neutral) && unchanged(b) ? b : Var{};
    }
    case Op::transpose:
      if (a.node().op == Op::transpose) return a.a();
      return a.is_constant() ? constant(a.node().number, node.shape) : Var{};
    case Op::columns:
    case Op::pad:
      if (a.is(0)) return constant(0, node.shape);
      return unchanged(a) ? a : Var{};
    default: return {};
  }
}

std::vector<Var> Tape::ancestors(const std::vector<Var>& roots) {
  std::vector<bool> needed(size());
  for (const Var root : roots) needed[root.id] = true;
  std::vector<Var> found;
  for (int id = size() - 1; id >= 0; --id) {
    if (!needed[id]) continue;
    found.push_back({this, id});
    for (const int input : {nodes_[id].a, nodes_[id].b}) {
      if (input >= 0) needed[input] = true;
    }
  }
  return {found.rbegin(), found.rend()};
}

// The node's memory. Appends to `ops` what computes it, unless it is only a view.
Tensor Tape::place(const Node& node, std::vector<TensorOp>& ops) {
  if (node.op == Op::leaf) throw std::invalid_argument("a symbol has no value");
  if (node.op == Op::constant) {
    return Tensor(device_, precision_, {}, {&node.number, 1}).broadcast(node.shape);
  }
  const Tensor& a = values_[node.a];
  const Tensor& b = node.b >= 0 ? values_[node.b] : a;
  if (node.op == Op::transpose) return a.transposed();
  if (node.op == Op::columns) return a.columns(node.first_column, node.shape.columns);

  Tensor out(device_, precision_, node.shape);
  if (node.op == Op::pad) {
    ops.push_back(copy_op(out.columns(node.first_column, a.shape().columns), a));
  } else if (node.op == Op::matmul) {
    ops.push_back({precision_, true, {}, out.matrix(), a.matrix(), b.matrix()});
  } else {
    ops.push_back({precision_, false, node.arithmetic, out.matrix(),
                   a.broadcast(node.shape).matrix(), b.broadcast(node.shape).matrix()});
  }
  return out;
}

std::vector<TensorOp> Tape::schedule(const std::vector<Var>& roots) {
  std::vector<TensorOp> ops;
  for (const Var var : ancestors(roots)) {
    if (!values_[var.id]) values_[var.id] = place(var.node(), ops);
  }
  return ops;
}

Tensor Tape::value(Var var) {
  for (const TensorOp& op : schedule({var})) device_->run(op);
  return values_[var.id];
}

std::vector<Var> substitute(std::vector<Var> roots, std::map<Var, Var> replacements) {
  if (roots.empty()) return roots;
  Tape& tape = *roots.front().tape;
  const auto replaced = [&](Var var) {
    const auto entry = replacements.find(var);
    return entry == replacements.end() ? var : entry->second;
  };
  for (const Var var : tape.ancestors(roots)) {
    if (!var.a() || replacements.contains(var)) continue;
    Node node = var.node();
    node.a = replaced(var.a()).id;
    node.b = replaced(var.b()).id;
    replacements[var] = tape.record(node);
  }
  for (Var& root : roots) root = replaced(root);
  return roots;
}

}  // namespace locres
