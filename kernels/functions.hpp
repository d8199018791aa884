// Every function of one variable that locres knows, each written once for all number types.
//
//   value(x)                 f(x), for float, double and, in an activation, SIMD vectors.
//   slope(x, y)              f'(x) given y = f(x). The tape calls it with its own variables, so the
//                            derivative is recorded too and can be differentiated again.
//   series(x, order, f)      given f[0] = f(x), fills f[1..order] with the higher derivatives. The
//                            fused path needs it, so only functions that have it are activations.
//
// To add a function, write its struct and name it in `Functions` at the foot of this file.
#pragma once

#include <cmath>
#include <type_traits>

#include "kernels/portable.hpp"

namespace locres {

using std::abs, std::cos, std::cosh, std::exp, std::log, std::sin, std::sinh, std::sqrt, std::tanh;

// `apply<F>(x)` is F's value on numbers; the tape overloads it to record F instead.
template <class F, class V>
LOCRES_RULE V apply(V x) {
  return F::value(x);
}

// clang-format off
struct Identity {
  static constexpr const char* name = "identity";
  template <class V> LOCRES_RULE static V value(V x) { return x; }
  template <class V> static V slope(V x, V /*y*/) { return x.constant(1); }
  template <class V> LOCRES_RULE static void series(V /*x*/, int order, V* f) {
    for (int k = 1; k <= order; ++k) f[k] = V(k == 1 ? 1 : 0);
  }
};

struct Square {
  static constexpr const char* name = "square";
  template <class V> LOCRES_RULE static V value(V x) { return x * x; }
  template <class V> static V slope(V x, V /*y*/) { return 2 * x; }
  template <class V> LOCRES_RULE static void series(V x, int order, V* f) {
    for (int k = 1; k <= order; ++k) f[k] = k == 1 ? x + x : V(k == 2 ? 2 : 0);
  }
};

struct Tanh {
  static constexpr const char* name = "tanh";
  template <class V> LOCRES_RULE static V value(V x) { return tanh(x); }
  template <class V> static V slope(V /*x*/, V y) { return 1 - y * y; }
  // f' = 1 − f², so f'' = −2 f f', and by Leibniz f⁽ᵏ⁺²⁾ = −2 Σⱼ C(k, j) f⁽ʲ⁾ f⁽ᵏ⁺¹⁻ʲ⁾.
  template <class V> LOCRES_RULE static void series(V /*x*/, int order, V* f) {
    if (order >= 1) f[1] = V(1) - f[0] * f[0];
    for (int k = 0; k + 2 <= order; ++k) {
      V sum = f[0] * f[k + 1];
      for (int j = 1, choose = k; j <= k; choose = choose * (k - j) / (j + 1), ++j) {
        sum = sum + V(choose) * f[j] * f[k + 1 - j];
      }
      f[k + 2] = V(-2) * sum;
    }
  }
};

// σ(x) = (1 + tanh(x/2)) / 2, which cannot overflow.
struct Sigmoid {
  static constexpr const char* name = "sigmoid";
  template <class V> LOCRES_RULE static V value(V x) { return V(0.5) + V(0.5) * tanh(V(0.5) * x); }
  template <class V> static V slope(V /*x*/, V y) { return y * (1 - y); }
  template <class V> LOCRES_RULE static void series(V x, int order, V* f) {
    const V y = f[0];
    f[0] = y + y - V(1);
    Tanh::series(x, order, f);
    f[0] = y;
    for (int k = 1; k <= order; ++k) f[k] = f[k] * V(0.5 / (1 << k));
  }
};

struct Silu {
  static constexpr const char* name = "silu";
  template <class V> LOCRES_RULE static V value(V x) { return x * Sigmoid::value(x); }
  template <class V> static V slope(V x, V y) { return y + apply<Sigmoid>(x) * (1 - y); }
  // (x σ)⁽ᵏ⁾ = x σ⁽ᵏ⁾ + k σ⁽ᵏ⁻¹⁾
  template <class V> LOCRES_RULE static void series(V x, int order, V* f) {
    const V y = f[0];
    f[0] = Sigmoid::value(x);
    Sigmoid::series(x, order, f);
    for (int k = order; k >= 1; --k) f[k] = x * f[k] + V(k) * f[k - 1];
    f[0] = y;
  }
};

// exp(−x²/2)
struct Gaussian {
  static constexpr const char* name = "gaussian";
  template <class V> LOCRES_RULE static V value(V x) { return exp(V(-0.5) * x * x); }
  template <class V> static V slope(V x, V y) { return -x * y; }
  // Hermite's recurrence: f⁽ᵏ⁺¹⁾ = −x f⁽ᵏ⁾ − k f⁽ᵏ⁻¹⁾.
  template <class V> LOCRES_RULE static void series(V x, int order, V* f) {
    if (order >= 1) f[1] = -x * f[0];
    for (int k = 1; k < order; ++k) f[k + 1] = -x * f[k] - V(k) * f[k - 1];
  }
};

struct Exp {
  static constexpr const char* name = "exp";
  template <class V> LOCRES_RULE static V value(V x) { return exp(x); }
  template <class V> static V slope(V /*x*/, V y) { return y; }
  template <class V> LOCRES_RULE static void series(V /*x*/, int order, V* f) {
    for (int k = 1; k <= order; ++k) f[k] = f[0];
  }
};

struct Sin {
  static constexpr const char* name = "sin";
  template <class V> LOCRES_RULE static V value(V x) { return sin(x); }
  template <class V> static V slope(V x, V /*y*/) { return cos(x); }
  template <class V> LOCRES_RULE static void series(V x, int order, V* f) {
    for (int k = 1; k <= order; ++k) f[k] = k == 1 ? cos(x) : -f[k - 2];
  }
};

struct Cos {
  static constexpr const char* name = "cos";
  template <class V> LOCRES_RULE static V value(V x) { return cos(x); }
  template <class V> static V slope(V x, V /*y*/) { return -sin(x); }
  template <class V> LOCRES_RULE static void series(V x, int order, V* f) {
    for (int k = 1; k <= order; ++k) f[k] = k == 1 ? -sin(x) : -f[k - 2];
  }
};

// log(1 + eˣ) = max(x, 0) + log(1 + e^−|x|), which cannot overflow.
struct Softplus {
  static constexpr const char* name = "softplus";
  template <class V> LOCRES_RULE static V value(V x) {
    return (x > 0 ? x : V(0)) + std::log1p(exp(-abs(x)));
  }
  template <class V> static V slope(V x, V /*y*/) { return apply<Sigmoid>(x); }
};

struct Tan {
  static constexpr const char* name = "tan";
  template <class V> LOCRES_RULE static V value(V x) { return std::tan(x); }
  template <class V> static V slope(V /*x*/, V y) { return 1 + y * y; }
};

struct Log {
  static constexpr const char* name = "log";
  template <class V> LOCRES_RULE static V value(V x) { return log(x); }
  template <class V> static V slope(V x, V /*y*/) { return 1 / x; }
};

struct Sqrt {
  static constexpr const char* name = "sqrt";
  template <class V> LOCRES_RULE static V value(V x) { return sqrt(x); }
  template <class V> static V slope(V /*x*/, V y) { return 0.5 / y; }
};

struct Sinh {
  static constexpr const char* name = "sinh";
  template <class V> LOCRES_RULE static V value(V x) { return sinh(x); }
  template <class V> static V slope(V x, V /*y*/) { return cosh(x); }
};

struct Cosh {
  static constexpr const char* name = "cosh";
  template <class V> LOCRES_RULE static V value(V x) { return cosh(x); }
  template <class V> static V slope(V x, V /*y*/) { return sinh(x); }
};

struct Step {
  static constexpr const char* name = "step";
  template <class V> LOCRES_RULE static V value(V x) { return x >= 0 ? V(1) : (x < 0 ? V(0) : x); }
  // Zero, yet not a constant: a constant slope would tell the planner that the function is linear.
  template <class V> static V slope(V /*x*/, V y) { return y * (1 - y); }
};

struct Abs {
  static constexpr const char* name = "abs";
  template <class V> LOCRES_RULE static V value(V x) { return abs(x); }
  template <class V> static V slope(V x, V /*y*/) { return apply<Step>(x) - apply<Step>(-x); }
};
// clang-format on

template <class F>
concept Activation = requires(double x, double* f) { F::series(x, 1, f); };

// A function as run-time data: its place in `Functions`.
enum class Function : std::uint8_t {};

template <class... F>
struct FunctionList {
  static constexpr int size = sizeof...(F);

  template <class Wanted>
  LOCRES_RULE static constexpr Function find() {
    int index = 0;
    static_cast<void>(((std::is_same_v<F, Wanted> || (++index, false)) || ...));
    return static_cast<Function>(index);
  }

  // Calls `body(F{})` for the F that `function` names.
  template <class Body>
  LOCRES_RULE static void visit(Function function, Body body) {
    static_cast<void>(((function == find<F>() && (body(F{}), true)) || ...));
  }
};

using Functions = FunctionList<Identity, Square, Tanh, Sigmoid, Silu, Gaussian, Exp, Sin, Cos,
                               Softplus, Tan, Log, Sqrt, Sinh, Cosh, Step, Abs>;

template <class F>
inline constexpr Function function_id = Functions::find<F>();

}  // namespace locres
