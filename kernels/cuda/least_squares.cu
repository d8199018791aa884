// cuBLAS and cuSOLVER read our rows as columns, so our upper triangle is their lower one.
#include <cusolverDn.h>

#include "kernels/cuda/context.cuh"

namespace locres::cuda {
namespace {

constexpr cublasFillMode_t kOurUpper = CUBLAS_FILL_MODE_LOWER;

template <class T>
__global__ void sparse_product(const SparseProduct product) {
  for_each_in_grid(product.out.size(), [&](std::int64_t element) {
    product.compute<T, 1>(element / product.out.columns, element % product.out.columns);
  });
}

__global__ void copy_shifted(double* to, const double* from, int size, double shift) {
  for_each_in_grid(std::int64_t{size} * size,
                   [&](std::int64_t i) { to[i] = from[i] + (i % (size + 1) == 0 ? shift : 0); });
}

void require(cusolverStatus_t status, const char* doing) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) check(cudaErrorMemoryAllocation, doing);
  throw std::runtime_error(std::string("cuSOLVER failed while ") + doing + ": status " +
                           std::to_string(status));
}

class DeviceCholesky final : public Cholesky {
 public:
  DeviceCholesky(const Context& context, int size)
      : context_(context),
        size_(size),
        factor_(context.array<double>(std::size_t{1} * size * size)),
        right_(context.array<double>(size)),
        outcome_(context.array<int>(1)) {
    cusolverDnHandle_t handle = nullptr;
    require(cusolverDnCreate(&handle), "starting");
    handle_ = {handle, cusolverDnDestroy};
    require(cusolverDnSetStream(handle, context.stream()), "taking the stream");
    require(cusolverDnDpotrf_bufferSize(handle, kOurUpper, size, factor_.get(), size, &room_),
            "sizing its workspace");
    workspace_ = context.array<double>(room_);
  }

  bool factorise(const double* a, double shift) override {
    context_.launch(copy_shifted, context_.blocks_for(std::int64_t{size_} * size_), 0,
                    factor_.get(), a, size_, shift);
    require(cusolverDnDpotrf(handle_.get(), kOurUpper, size_, factor_.get(), size_,
                             workspace_.get(), room_, outcome_.get()),
            "factorising");
    int failed_minor = 0;
    context_.copy(&failed_minor, outcome_.get(), sizeof(int), cudaMemcpyDeviceToHost);
    if (failed_minor < 0) require(CUSOLVER_STATUS_INVALID_VALUE, "factorising");
    // A NaN may pass unreported. It spreads to the last element.
    double last = 0;
    context_.copy(&last, factor_.get() + (std::size_t{1} * size_ * size_ - 1), sizeof last,
                  cudaMemcpyDeviceToHost);
    return failed_minor == 0 && std::isfinite(last);
  }

  // The leading rows and columns of a factor are the factor of the matrix's own.
  std::vector<double> solve(std::span<const double> right) override {
    context_.copy(right_.get(), right.data(), right.size_bytes(), cudaMemcpyHostToDevice);
    require(cusolverDnDpotrs(handle_.get(), kOurUpper, static_cast<int>(right.size()), 1,
                             factor_.get(), size_, right_.get(), size_, outcome_.get()),
            "solving");
    std::vector<double> solution(right.size());
    context_.copy(solution.data(), right_.get(), right.size_bytes(), cudaMemcpyDeviceToHost);
    return solution;
  }

 private:
  const Context& context_;
  int size_, room_ = 0;
  std::shared_ptr<double> factor_, right_, workspace_;
  std::shared_ptr<int> outcome_;
  std::shared_ptr<std::remove_pointer_t<cusolverDnHandle_t>> handle_;
};

}  // namespace

void run(const Context& context, const SparseProduct& product) {
  context.launch(
      product.precision == Precision::f32 ? sparse_product<float> : sparse_product<double>,
      context.blocks_for(product.out.size()), 0, product);
}

void run(const Context& context, const Gram& gram) {
  const Matrix& in = gram.in;
  const bool is_by_rows = in.column_stride == 1 && in.row_stride >= in.columns;
  const double one = 1;
  check(cublasDsyrk(context.cublas(), kOurUpper, is_by_rows ? CUBLAS_OP_N : CUBLAS_OP_T, in.columns,
                    in.rows, &one, static_cast<const double*>(in.data),
                    static_cast<int>(is_by_rows ? in.row_stride : in.column_stride), &one,
                    static_cast<double*>(gram.out.data), static_cast<int>(gram.out.row_stride)),
        "multiplying");
}

std::unique_ptr<Cholesky> make_cholesky(const Context& context, int size) {
  return std::make_unique<DeviceCholesky>(context, size);
}

}  // namespace locres::cuda
