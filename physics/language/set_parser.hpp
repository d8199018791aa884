// Names joined by + (union), - (difference) and & (intersection), for shapes and for places:
//
//   set  = atom {("+" | "-") atom} | atom {"&" atom}        so a + b & c needs brackets
//   atom = name | "(" set ")"
#pragma once

#include <cctype>
#include <functional>
#include <string>

#include "engine/support/error.hpp"

namespace locres {

template <class Set>
class SetParser {
 public:
  using Lookup = std::function<Set(const std::string& name)>;

  SetParser(std::string text, Lookup lookup) : text_(std::move(text)), lookup_(std::move(lookup)) {}

  Set parse() {
    Set whole = set();
    if (peek() != '\0') fail("expected +, - or &");
    return whole;
  }

 private:
  static constexpr int kMaxAtoms = 1000;

  Set set() {
    Set total = atom();
    const bool intersects = peek() == '&';
    while (peek() == '+' || peek() == '-' || peek() == '&') {
      if ((peek() == '&') != intersects) fail("& beside + or - has two readings: add brackets");
      const char operation = text_[at_++];
      const Set next = atom();
      total = intersects ? total & next : operation == '+' ? total + next : total - next;
    }
    return total;
  }

  Set atom() {
    if (++atoms_ > kMaxAtoms) fail(fmt::format("there are over {} names and brackets", kMaxAtoms));
    if (peek() == '(') {
      ++at_;
      Set inside = set();
      if (peek() != ')') fail("expected ')'");
      ++at_;
      return inside;
    }
    const std::size_t start = at_;
    while (std::isalnum(static_cast<unsigned char>(text_[at_])) != 0 || text_[at_] == '_') ++at_;
    if (at_ == start) fail("expected a name");
    return lookup_(text_.substr(start, at_ - start));
  }

  char peek() {
    while (std::isspace(static_cast<unsigned char>(text_[at_])) != 0) ++at_;
    return text_[at_];
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError("column {} of \"{:.80}\": {}", at_ + 1, text_, cause);
  }

  std::string text_;
  Lookup lookup_;
  std::size_t at_ = 0;
  int atoms_ = 0;
};

}  // namespace locres
