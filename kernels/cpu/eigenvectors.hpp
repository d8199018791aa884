#pragma once

#include <span>
#include <vector>

namespace locres::cpu {

// Of a symmetric matrix, as the columns of another, by rising eigenvalue. Both go row by row.
std::vector<double> eigenvectors(std::span<const double> matrix, int size);

}  // namespace locres::cpu
