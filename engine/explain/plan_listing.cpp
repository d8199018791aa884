#include "engine/explain/plan_listing.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "engine/explain/operation_counts.hpp"
#include "kernels/function_names.hpp"

namespace locres {
namespace {

int streams_of(const Encode& op) {
  return op.gain_count == 0 ? 1 : op.gains[op.gain_count - 1].stream + 1;
}

std::string times(double factor) { return factor == 1 ? "" : fmt::format("{:.4g} * ", factor); }

class PlanLister {
 public:
  PlanLister(const Plan& plan, const Program& program, const std::vector<std::string>& names)
      : plan_(plan), program_(program), names_(names), writers_(program.slot_size) {}

  Listing list() && {
    Listing listing{"the plan", {{"forward"}}};
    for (const TileOp& op : program_.ops) {
      line_ = {fmt::format("#{}", ++number_), "", "", {}, cost_of(op, program_)};
      std::visit([&](const auto& chosen) { describe(chosen); }, op);
      listing.sections.back().lines.push_back(line_);
      if (!std::holds_alternative<Formula>(op)) continue;
      listing.sections.push_back({"back"});
      is_going_back_ = true;
    }
    return listing;
  }

 private:
  void describe(const Encode& op) {
    line_.text = fmt::format(
        "encode {} of {}{}", name_of(op.function), names_.at(op.axis),
        op.function == function_id<Identity> ? "" : " by " + uniforms(op.rows, 2 * op.out.pitch));
    write(op.out, streams_of(op), op.width);
  }

  void describe(const EncodeAdjoint& adjoint) {
    const Encode& op = adjoint.forward;
    line_.text =
        fmt::format("{} back through {}", read(adjoint.d_out, streams_of(op)), read(op.out, 1));
    write(adjoint.d_rows, 1, (2 + op.gain_count) * op.width);
  }

  void describe(const Product& op) {
    line_.text =
        read(op.in, op.streams) + " @ " + uniforms(op.weights, 1) + (is_going_back_ ? "ᵀ" : "");
    if (op.addend.exists()) line_.text += " + " + times(op.factor) + read(op.addend, op.streams);
    if (op.bias >= 0) line_.text += " + bias";
    write(op.out, op.streams, op.width);
  }

  void describe(const Add& op) {
    line_.text = op.in.exists() ? times(op.factor) + read(op.in, op.streams) : "0";
    if (op.addend.exists()) line_.text += " + " + read(op.addend, op.streams);
    if (op.bias >= 0) line_.text += " + bias";
    write(op.out, op.streams, op.width);
  }

  void describe(const Activate& op) {
    line_.text = fmt::format("{}({})", name_of(op.function), read(op.in, op.table.streams));
    write(op.out, op.table.streams, op.width);
  }

  void describe(const ActivateAdjoint& adjoint) {
    const Activate& op = adjoint.forward;
    const std::string d_out = read(adjoint.d_out, op.table.streams);
    line_.text = fmt::format("{} back through {}({})", d_out, name_of(op.function),
                             read(op.in, op.table.streams));
    if (adjoint.d_rows.exists()) write(adjoint.d_rows, 1, op.width);
    write(adjoint.d_in, op.table.streams, op.width);
  }

  void describe(const Formula& op) {
    std::set<int> inputs;
    for (const Instruction& step : program_.instructions) {
      if (step.code == Instruction::load) inputs.merge(writers_of(step.slot, 1));
    }
    line_.text = fmt::format("the equations of {}, and their adjoint: {} instructions",
                             inputs.empty() ? "the unknowns" : read(inputs), op.instruction_count);
    for (const Instruction& step : program_.instructions) {
      if (step.code == Instruction::store) write(step.slot, 1, 1);
    }
    line_.shape.clear();
  }

  // Which factor comes first depends on the device's padding, so the listing takes them by age.
  void describe(const WeightGradient& op) {
    const auto factors = std::minmax({std::pair(writers_of(op.left, op.streams), op.left_width),
                                      std::pair(writers_of(op.right, op.streams), op.right_width)});
    const std::string input = read(factors.first.first), adjoint = read(factors.second.first);
    line_.text = fmt::format("∂{} += {}ᵀ @ {}", parameters_in(plan_.gradient(), op.gradient, 1),
                             input, adjoint);
    line_.shape = fmt::format("{}×{}", factors.first.second, factors.second.second);
  }

  void describe(const ColumnSum& op) {
    line_.text = fmt::format("∂{} += {}", parameters_in(plan_.gradient(), op.gradient, op.width),
                             read(op.in, 1));
  }

  std::set<int> writers_of(Slot slot, int streams) const {
    return {writers_.begin() + slot.offset, writers_.begin() + slot.from_stream(streams).offset};
  }

  std::string read(Slot slot, int streams) { return read(writers_of(slot, streams)); }

  std::string read(const std::set<int>& writers) {
    for (const int writer : writers) line_.inputs.push_back(fmt::format("#{}", writer));
    return fmt::format(fmt::runtime(writers.size() > 1 ? "{{#{}}}" : "#{}"),
                       fmt::join(writers, ", #"));
  }

  void write(Slot slot, int streams, int width) {
    std::fill_n(writers_.begin() + slot.offset, streams * slot.pitch, number_);
    line_.shape = fmt::format("{}×{}", streams, width);
  }

  std::string uniforms(int first, int count) const {
    return parameters_in(plan_.uniforms(), first, count);
  }

  // Those behind the matrices that start in this stretch of a buffer.
  std::string parameters_in(const Packing& packing, int first, int count) const {
    std::vector<Var> matrices;
    for (const auto& [var, offset, pitch] : packing.entries()) {
      if (offset >= first && offset < first + count) matrices.push_back(var);
    }
    std::vector<std::string> found;
    const Weights& weights = plan_.weights();
    for (const Var var : weights.front().tape->ancestors(matrices)) {
      const auto index = std::ranges::find(weights, var) - weights.begin();
      if (index < std::ssize(weights)) found.push_back(plan_.model().parameters.list()[index].name);
    }
    if (found.empty()) return &packing == &plan_.gradient() ? "[term weights]" : "[constants]";
    return fmt::format("[{}]", fmt::join(found, ", "));
  }

  const Plan& plan_;
  const Program& program_;
  const std::vector<std::string>& names_;
  std::vector<int> writers_;  // the op that last wrote each scalar of a point's slots
  int number_ = 0;
  bool is_going_back_ = false;
  Line line_;
};

}  // namespace

Listing list_plan(const Plan& plan, int pass, const std::vector<std::string>& names) {
  return PlanLister(plan, plan.sweep().passes.at(pass).program, names).list();
}

}  // namespace locres
