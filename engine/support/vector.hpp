// The little algebra that optimisers do on the host.
#pragma once

#include <numeric>
#include <vector>

namespace locres {

using Vector = std::vector<double>;

inline double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

inline double squared_norm(const Vector& a) { return dot(a, a); }

// a + factor · b
inline Vector moved(Vector a, double factor, const Vector& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

inline Vector scaled(Vector a, double factor) {
  for (double& value : a) value *= factor;
  return a;
}

}  // namespace locres
