#include "kernels/cpu/eigenvectors.hpp"

#include <Eigen/Eigenvalues>

namespace locres::cpu {

std::vector<double> eigenvectors(std::span<const double> matrix, int size) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd::Map(matrix.data(), size, size));
  std::vector<double> rows(matrix.size());
  Eigen::MatrixXd::Map(rows.data(), size, size) = solver.eigenvectors().transpose();
  return rows;
}

}  // namespace locres::cpu
