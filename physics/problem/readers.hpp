// The parts of `read_problem`. Each adds to a problem that has its names and its domain.
#pragma once

#include "physics/problem/places.hpp"

namespace locres {

// laws.cpp
void read_equations(const Setting& equations, Places& places, Problem& problem);
void read_conditions(const Setting& conditions, Places& places, Problem& problem);

// sources.cpp
void read_table(const Setting& table, const std::string& name, const WeightsFile* stored,
                Problem& problem);
std::vector<Point> read_vertices(const Setting& file, const std::vector<int>& axes,
                                 const Box& domain);
void read_data(const Setting& data, Places& places, Problem& problem);
void read_reference(const Setting& reference, Places& places, Problem& problem);

void require_within_limits(const Setting& root, const Problem& problem);

}  // namespace locres
