#include "kernels/cuda/context.cuh"

namespace locres::cuda {
namespace {

template <class T>
__global__ void sparse_product(const SparseProduct product) {
  for_each_in_grid(product.out.size(), [&](std::int64_t element) {
    product.compute<T, 1>(element / product.out.columns, element % product.out.columns);
  });
}

}  // namespace

void run(const Context& context, const SparseProduct& product) {
  context.launch(
      product.precision == Precision::f32 ? sparse_product<float> : sparse_product<double>,
      context.blocks_for(product.out.size()), 0, product);
}

// cuBLAS reads our rows as columns.
void run(const Context& context, const Gram& gram) {
  const auto* in = static_cast<const double*>(gram.in.data);
  const int size = gram.in.columns, pitch = static_cast<int>(gram.in.row_stride);
  const double one = 1;
  check(cublasDgemm(context.cublas(), CUBLAS_OP_N, CUBLAS_OP_T, size, size, gram.in.rows, &one, in,
                    pitch, in, pitch, &one, static_cast<double*>(gram.out.data),
                    static_cast<int>(gram.out.row_stride)),
        "multiplying");
}

}  // namespace locres::cuda
