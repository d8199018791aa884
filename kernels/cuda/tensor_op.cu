// The tape's ops, with a thread for each element of the result.
#include <span>

#include "kernels/cuda/context.cuh"

namespace locres::cuda {
namespace {

template <class T, class Index>
__device__ void compute_as(const TensorOp& op, Index element) {
  const Index i = element / op.out.columns, j = element % op.out.columns;
  op.out.at<T>(i, j) = op.matmul ? dot<T>(op.a, op.b, i, j)
                                 : calculate(op.arithmetic, op.a.at<T>(i, j), op.b.at<T>(i, j));
}

template <class Index>
__device__ void compute(const TensorOp& op, Index element) {
  op.precision == Precision::f32 ? compute_as<float>(op, element) : compute_as<double>(op, element);
}

__global__ void one_op(const TensorOp op) {
  for_each_in_grid(op.out.size(), [&](std::int64_t element) { compute(op, element); });
}

__global__ void ops_side_by_side(const TensorOp* ops) {
  const TensorOp op = ops[blockIdx.y];
  for_each_in_grid(op.out.size(), [&](std::int64_t i) { compute(op, static_cast<int>(i)); });
}

// A plan's two ends are dozens of tiny ops. One block runs them for the cost of one launch: the
// ops of a group go to different warps, and a barrier follows each group.
__global__ void groups_in_turn(const TensorOp* ops, const int* group_ends, int groups) {
  constexpr int warp = 32;
  const int thread = static_cast<int>(threadIdx.x);
  for (int group = 0, first = 0; group < groups; first = group_ends[group++]) {
    for (int i = first + thread / warp; i < group_ends[group]; i += kThreads / warp) {
      const TensorOp op = ops[i];
      for (int element = thread % warp; element < op.out.size(); element += warp)
        compute(op, element);
    }
    __syncthreads();
  }
}

// Whether their address ranges meet.
bool may_overlap(const Matrix& a, const Matrix& b, Precision precision) {
  const auto range = [&](const Matrix& m) {
    const auto first = reinterpret_cast<std::uintptr_t>(m.data);
    const std::int64_t last = (m.rows - 1) * m.row_stride + (m.columns - 1) * m.column_stride;
    return std::pair(first, first + last * size_of(precision));
  };
  return range(a).first <= range(b).second && range(b).first <= range(a).second;
}

// Each op goes in the first group after all those that write its inputs. A tape writes each
// element once, so nothing else orders them.
std::vector<std::vector<TensorOp>> independent_groups(const std::vector<TensorOp>& ops) {
  std::vector<std::vector<TensorOp>> groups;
  for (const TensorOp& op : ops) {
    const auto feeds_it = [&](const TensorOp& earlier) {
      return may_overlap(earlier.out, op.a, op.precision) ||
             may_overlap(earlier.out, op.b, op.precision);
    };
    std::size_t level = groups.size();
    while (level > 0 && std::ranges::none_of(groups[level - 1], feeds_it)) --level;
    if (level == groups.size()) groups.emplace_back();
    groups[level].push_back(op);
  }
  return groups;
}

std::int64_t largest(const std::vector<TensorOp>& ops) {
  std::int64_t size = 0;
  for (const TensorOp& op : ops) size = std::max(size, op.out.size());
  return size;
}

Job on_whole_card(const Context& context, const std::vector<TensorOp>& ops) {
  const dim3 grid(context.blocks_for(largest(ops)), ops.size());
  return [&context, list = context.upload(ops), grid] {
    context.launch(ops_side_by_side, grid, 0, list.get());
  };
}

Job on_one_block(const Context& context, std::span<const std::vector<TensorOp>> groups) {
  std::vector<TensorOp> ops;
  std::vector<int> ends;
  for (const std::vector<TensorOp>& group : groups) {
    ops.insert(ops.end(), group.begin(), group.end());
    ends.push_back(static_cast<int>(ops.size()));
  }
  return [&context, list = context.upload(ops), group_ends = context.upload(ends),
          count = static_cast<int>(ends.size())] {
    context.launch(groups_in_turn, 1, 0, list.get(), group_ends.get(), count);
  };
}

}  // namespace

void run(const Context& context, const TensorOp& op) {
  context.launch(one_op, context.blocks_for(op.out.size()), 0, op);
}

Job prepare(const Context& context, const std::vector<TensorOp>& ops, Backend::Order order) {
  if (order == Backend::Order::any) return on_whole_card(context, ops);
  const std::vector<std::vector<TensorOp>> groups = independent_groups(ops);
  const auto is_large = [](const std::vector<TensorOp>& group) {
    return largest(group) > kThreads;
  };
  std::vector<Job> launches;
  for (auto next = groups.begin(); next != groups.end();) {
    const auto large = std::find_if(next, groups.end(), is_large);
    launches.push_back(next == large ? on_whole_card(context, *next)
                                     : on_one_block(context, {next, large}));
    next = std::max(large, next + 1);
  }
  return [launches] {
    for (const Job& launch : launches) launch();
  };
}

}  // namespace locres::cuda
