#include "kernels/cuda/context.cuh"

namespace locres::cuda {

// The first device that CUDA_VISIBLE_DEVICES leaves is every host thread's default.
Context::Context() {
  check(cudaGetDeviceProperties(&properties_, 0), "looking for a GPU");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  stream_ = {stream, cudaStreamDestroy};
  cublasHandle_t cublas = nullptr;
  check(cublasCreate(&cublas), "starting");
  cublas_ = {cublas, cublasDestroy};
  check(cublasSetStream(cublas, stream), "taking the stream");
}

std::shared_ptr<void> Context::allocate(std::size_t bytes) const {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocating memory");
  std::shared_ptr<void> owner(memory, cudaFree);  // which waits for the kernels that still use it
  zero(memory, bytes);
  return owner;
}

void Context::zero(void* memory, std::size_t bytes) const {
  if (bytes > 0) check(cudaMemsetAsync(memory, 0, bytes, stream_.get()), "clearing memory");
}

void Context::copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
  if (bytes == 0) return;
  check(cudaMemcpyAsync(to, from, bytes, kind, stream_.get()), "copying");
  wait();
}

void Context::wait() const { check(cudaStreamSynchronize(stream_.get()), "running kernels"); }

}  // namespace locres::cuda
