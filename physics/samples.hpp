#pragma once

#include "physics/problem.hpp"

namespace locres {

// Known values at points: observations, or a reference solution.
struct Samples {
  std::vector<Quantity> quantities;
  std::vector<double> coordinates;  // a row for each point
  std::vector<double> values;       // a row for each point; NaN where a value was not observed
  int count = 0;
  int outside = 0;  // rows of the file that lay outside the domain, and are not here
};

// From scattered rows, or from a grid given as one vector per coordinate and an array per quantity.
Samples read_samples(const DataSource& source, const Box& domain);

// Every row's coordinates, inside the domain or not.
std::vector<double> read_coordinates(const Path& file, const Box& domain);

}  // namespace locres
