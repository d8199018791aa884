// The tape's ops, with a thread for each element of the result.
#include "kernels/cuda/context.cuh"

namespace locres::cuda {
namespace {

template <class T>
__device__ void compute_as(const TensorOp& op) {
  for_each_in_grid(op.out.size(), [&](std::int64_t element) {
    const std::int64_t i = element / op.out.columns, j = element % op.out.columns;
    op.out.at<T>(i, j) = op.matmul ? dot<T>(op.a, op.b, i, j)
                                   : calculate(op.arithmetic, op.a.at<T>(i, j), op.b.at<T>(i, j));
  });
}

__device__ void compute(const TensorOp op) {
  op.precision == Precision::f32 ? compute_as<float>(op) : compute_as<double>(op);
}

__global__ void one_op(const TensorOp op) { compute(op); }

__global__ void ops_side_by_side(const TensorOp* ops) { compute(ops[blockIdx.y]); }

// A plan's two ends are dozens of tiny ops. One block runs them all, for the cost of one launch.
__global__ void ops_in_turn(const TensorOp* ops, int count) {
  for (int i = 0; i < count; ++i) {
    compute(ops[i]);
    __syncthreads();
  }
}

}  // namespace

void run(const Context& context, const TensorOp& op) {
  context.launch(one_op, context.blocks_for(op.out.size()), 0, op);
}

Job prepare(const Context& context, const std::vector<TensorOp>& ops, Backend::Order order) {
  const int count = static_cast<int>(ops.size());
  const std::shared_ptr<TensorOp> list = context.upload(ops);
  if (order == Backend::Order::in_turn) {
    return [&context, list, count] { context.launch(ops_in_turn, 1, 0, list.get(), count); };
  }
  std::int64_t largest = 0;
  for (const TensorOp& op : ops) largest = std::max(largest, op.out.size());
  const dim3 grid(context.blocks_for(divide_up<std::int64_t>(largest, 4)), count);
  return [&context, list, grid] { context.launch(ops_side_by_side, grid, 0, list.get()); };
}

}  // namespace locres::cuda
