#pragma once

#include <map>
#include <string>
#include <vector>

#include "physics/expression.hpp"

namespace locres {

// The names that an expression may use, and the reading of subscripts such as u_xx.
class Names {
 public:
  Names();

  // Each throws InputError if the name is malformed, taken, or can be read in another way.
  void add_coordinate(const std::string& name);
  void add_field(const std::string& name);
  void add_unknown(const std::string& name);
  void add_let(const std::string& name, Expression expression);

  Expression find(const std::string& name) const;
  int axis(const std::string& name) const;

  // One-argument functions only: min, max and d are the parser's.
  static Function function(const std::string& name);

 private:
  struct Reading {
    std::string base;
    std::vector<int> axes;
  };

  void add(const std::string& name, Expression expression, bool takes_subscripts);
  std::vector<Reading> readings(const std::string& name) const;
  void read_subscript(std::string_view rest, Reading so_far, std::vector<Reading>& found) const;
  Reading only_reading(const std::string& name) const;

  std::map<std::string, Expression> meanings_;
  std::vector<std::string> coordinates_, subscriptable_;
  int fields_ = 0, unknowns_ = 0;
};

}  // namespace locres
