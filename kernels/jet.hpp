// Jets: carrying derivatives forward through y = f(z), and gradients back.
//
// Beside each value z we keep some of its derivatives along the coordinates, its *streams*. With
// the streams (z, z_x, z_xx), the chain rule gives those of y:
//
//     y    = f(z)
//     y_x  = f'(z) z_x
//     y_xx = f'(z) z_xx + f''(z) z_x z_x
//
// Every stream s has the term f' z_s. Faà di Bruno's formula lists the rest, here f'' z_x z_x, and
// a table of `JetTerm`s holds them (engine/jets.cpp builds it). Each term is a plain product, so
// its adjoint is the product rule, and one table serves both directions.
//
// A stream may also carry a sum of derivatives, such as c₀ z_xx + c₁ z_t. Its terms are those of
// its members, each times that member's coefficient.
#pragma once

#include "kernels/portable.hpp"

namespace locres {

inline constexpr int kMaxOrder = 6;
inline constexpr int kMaxStreams = 64;
inline constexpr int kMaxCoefficients = 16;

// y[stream] += count · c[coefficient] · f⁽ᵒʳᵈᵉʳ⁾(z) · z[factors[0]] ··· z[factors[order − 1]]
struct JetTerm {
  int stream = 0;
  int count = 1;
  int order = 0;
  int factors[kMaxOrder] = {};
  int coefficient = -1;  // none

  bool operator==(const JetTerm&) const = default;
};

// A table that is read at run time, for any set of streams.
struct JetTable {
  int streams = 1;
  int order = 0;  // the highest derivative of f in the forward rule
  int coefficients = 0;
  const JetTerm* terms = nullptr;
  int term_count = 0;

  template <class Body>
  LOCRES_RULE void for_each_term(Body body) const {
    for (int i = 0; i < term_count; ++i) body(terms[i]);
  }
};

// Π z[factor], leaving out the factor at position `skip`.
template <class V>
LOCRES_RULE V times_factors(V product, const JetTerm& term, const V* z, int skip = -1) {
  for (int i = 0; i < term.order; ++i) {
    if (i != skip) product = product * z[term.factors[i]];
  }
  return product;
}

// f holds the function's derivatives at z[0], up to the table's order.
template <class Table, class V>
LOCRES_RULE void push_jet(const Table& table, const V* f, const V* c, const V* z, V* y) {
  y[0] = f[0];
  for (int s = 1; s < table.streams; ++s) y[s] = f[1] * z[s];
  table.for_each_term([&](const JetTerm& term) LOCRES_INLINE {
    V scale = V(term.count) * f[term.order];
    if (term.coefficient >= 0) scale = scale * c[term.coefficient];
    y[term.stream] = y[term.stream] + times_factors(scale, term, z);
  });
}

// Given dy = ∂loss/∂y, finds dz and dc. Each f⁽ᵏ⁾ depends on z[0], so f must reach one order more.
template <class Table, class V>
LOCRES_RULE void pull_jet(const Table& table, const V* f, const V* c, const V* z, const V* dy,
                          V* dz, V* dc) {
  dz[0] = dy[0] * f[1];
  for (int s = 1; s < table.streams; ++s) {
    dz[s] = dy[s] * f[1];
    dz[0] = dz[0] + dy[s] * z[s] * f[2];
  }
  for (int i = 0; i < table.coefficients; ++i) dc[i] = V(0);
  table.for_each_term([&](const JetTerm& term) LOCRES_INLINE {
    V seed = V(term.count) * dy[term.stream];
    if (term.coefficient >= 0) {
      dc[term.coefficient] = dc[term.coefficient] + times_factors(seed * f[term.order], term, z);
      seed = seed * c[term.coefficient];
    }
    dz[0] = dz[0] + times_factors(seed * f[term.order + 1], term, z);
    for (int i = 0; i < term.order; ++i) {
      dz[term.factors[i]] = dz[term.factors[i]] + times_factors(seed * f[term.order], term, z, i);
    }
  });
}

}  // namespace locres
