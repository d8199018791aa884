// A problem file, parsed and checked. docs/problem-files.md describes every key. Reading one opens
// no data file, so a trained run can predict without its data.
#pragma once

#include "physics/box.hpp"
#include "physics/setting.hpp"
#include "physics/training_settings.hpp"

namespace locres {

struct Unknown {
  std::string name;
  double start = 0;
  bool positive = false;  // then its logarithm is what is trained
  std::optional<double> truth;
};

struct Condition {
  std::string at;
  std::vector<Face> faces;
  std::vector<Equation> holds;
  bool is_initial = false;
  int points = 200;
  double weight = 1;
  double noise = 0;
};

// An expression, and what it is called in the problem file.
struct Quantity {
  std::string name;
  Expression expression;
};

// A data file, and how its columns answer to the problem's names.
struct DataSource {
  std::string place;  // in the problem file
  Path file;
  std::vector<std::string> coordinates;        // the file's name for each
  std::vector<Quantity> quantities;            // the fields, and what else `columns` names
  std::map<std::string, std::string> renamed;  // the file's name for those in `columns`
  std::vector<int> axes;                       // of a grid's array, if stated
};

struct Data {
  DataSource source;
  int points = 0;  // zero for all
  double weight = 1;
  double noise = 0;
  bool collocate = false;  // whether the equations hold at these points too
};

struct Reference {
  std::optional<DataSource> source;
  std::vector<Quantity> exact;
  std::vector<int> grid;  // where `exact` is scored
};

struct Problem {
  Path file;
  Box domain;
  Names names;
  std::vector<Quantity> fields;
  std::vector<Unknown> unknowns;
  std::vector<Expression> equations;  // as residuals
  std::vector<Condition> conditions;
  std::vector<Data> data;
  Reference reference;
  NetworkSettings model;
  TrainingSettings training;
};

// Fills every default into `document`. Errors name `file`, and paths are relative to its folder.
Problem read_problem(Json& document, const Path& file);

}  // namespace locres
