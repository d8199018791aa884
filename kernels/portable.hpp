// What lets one piece of arithmetic compile for the host, for SIMD vectors and for the GPU.
#pragma once

#include <cstddef>
#include <cstdint>

// Forced inlining keeps a rule's values in registers. It also keeps code that was compiled for one
// instruction set from being shared, by the linker, with callers compiled for another.
#define LOCRES_INLINE __attribute__((always_inline))

#ifdef __CUDACC__
#define LOCRES_RULE __host__ __device__ __forceinline__
#else
#define LOCRES_RULE inline LOCRES_INLINE
#endif

namespace locres {

enum class Precision : std::uint8_t { f32, f64 };

constexpr std::size_t size_of(Precision precision) {
  return precision == Precision::f32 ? sizeof(float) : sizeof(double);
}

constexpr const char* name_of(Precision precision) {
  return precision == Precision::f32 ? "f32" : "f64";
}

// Calls `body(float{})` or `body(double{})`.
template <class Body>
decltype(auto) with_scalar(Precision precision, Body body) {
  return precision == Precision::f32 ? body(float{}) : body(double{});
}

template <class Integer>
LOCRES_RULE constexpr Integer divide_up(Integer count, Integer size) {
  return (count + size - 1) / size;
}

template <class Integer>
LOCRES_RULE constexpr Integer round_up(Integer count, Integer size) {
  return divide_up(count, size) * size;
}

}  // namespace locres
