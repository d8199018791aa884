#pragma once

#include <cmath>
#include <numbers>

namespace locres {

// The solution of u_t + u u_x = ν u_xx from u(x, 0) = −sin πx, by the Cole–Hopf transform:
//
//   u = −∫ sin(πy) w dz / ∫ w dz      w = exp(−z² − cos(πy) / (2πν))      y = x − z √(4νt)
//
// The integrands are smooth and decay fast, so the trapezoid rule is exact to rounding. Its step
// and reach suit ν = 0.01/π and t up to 1.
inline double cole_hopf(double x, double t) {
  using std::numbers::pi;
  constexpr double nu = 0.01 / pi, step = 0.2;
  constexpr int reach = 60;
  double moment = 0, mass = 0;
  for (int i = -reach; i <= reach; ++i) {
    const double z = i * step, y = x - z * std::sqrt(4 * nu * t);
    const double w = std::exp(-z * z - std::cos(pi * y) / (2 * pi * nu));
    moment += std::sin(pi * y) * w;
    mass += w;
  }
  return -moment / mass;
}

}  // namespace locres
