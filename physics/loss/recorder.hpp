// The residual layer: from a problem's expressions to equations for the engine.
#pragma once

#include "physics/loss/point_layout.hpp"

namespace locres {

// Records the value of field or unknown `index`.
using VariableRecorder = std::function<Var(Scope&, int index)>;

Equations record(std::vector<Expression> expressions, PointLayout layout,
                 VariableRecorder variable);

// Extra column `index` of the points.
Expression extra_column(int index);

// Of an expression without fields or unknowns, at points of `place`.
std::vector<double> known_values(const Expression& expression, std::span<const Point> points,
                                 const Place& place, const Problem& problem);

}  // namespace locres
