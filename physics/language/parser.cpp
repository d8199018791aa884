// Recursive descent over this grammar:
//
//   equation = sum ["=" sum]
//   sum      = product {("+" | "-") product}
//   product  = signed {("*" | "/") signed}
//   signed   = ("+" | "-") signed | atom ["^" signed]        so -x^2 is -(x^2), a^b^c is a^(b^c)
//   atom     = number | name | name "(" sum ["," sum] ")" | "(" sum ")"
#include "physics/language/parser.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <charconv>

#include "engine/support/error.hpp"

namespace locres {
namespace {

class Parser {
 public:
  Parser(const std::string& text, const Names& names) : text_(text), names_(names) {}

  Equation parse(bool allow_equals) {
    try {
      Equation equation{sum(), number(0)};
      if (allow_equals && accept('=')) equation.right = sum();
      if (peek() != '\0' || at_ < text_.size()) unexpected();
      return equation;
    } catch (const InputError& error) {
      constexpr std::size_t shown = 60;
      const std::size_t from = blame_ > shown ? blame_ - shown : 0;
      throw InputError("column {}: {}\n    {}\n    {:>{}}", blame_ + 1, error.what(),
                       text_.substr(from, 2 * shown), '^', blame_ - from + 1);
    }
  }

 private:
  // Of brackets, and of the tree with `let` written out. Both bound a recursion.
  static constexpr int kMaxNesting = 200, kMaxDepth = 1000;

  static Expression shallow(Expression expression) {
    if (expression->depth > kMaxDepth)
      throw InputError("operations are nested over {} deep", kMaxDepth);
    return expression;
  }

  Expression sum() {
    Expression total = product();
    while (peek() == '+' || peek() == '-') {
      const bool plus = text_[at_++] == '+';
      const Expression next = product();
      total = shallow(plus ? total + next : total - next);
    }
    return total;
  }

  Expression product() {
    Expression total = signed_power();
    while (peek() == '*' || peek() == '/') {
      const std::size_t start = at_++;
      if (text_[start] == '*' && peek() == '*') fail(start, "write a power as a^b");
      const Expression next = signed_power();
      blame_ = start;
      total = shallow(
          combine(text_[start] == '*' ? Arithmetic::multiply : Arithmetic::divide, total, next));
    }
    return total;
  }

  Expression signed_power() {
    if (++nesting_ > kMaxNesting)
      fail(at_, fmt::format("this is nested over {} deep", kMaxNesting));
    Expression result;
    if (accept('-')) {
      result = signed_power() * number(-1);
    } else if (accept('+')) {
      result = signed_power();
    } else {
      result = atom();
      if (accept('^')) result = combine(Arithmetic::power, result, signed_power());
    }
    --nesting_;
    return shallow(result);
  }

  Expression atom() {
    if (accept('(')) return closed(sum());
    if (std::isdigit(peek()) != 0 || peek() == '.') return literal();
    if (std::isalpha(peek()) == 0) expected("a number, a name or '('");
    const std::size_t start = at_;
    const std::string word = name();
    return accept('(') ? call(word, start) : names_.find(word);
  }

  Expression literal() {
    double value = 0;
    blame_ = at_;
    const auto [end, error] = std::from_chars(&text_[at_], text_.data() + text_.size(), value);
    if (error != std::errc()) fail(at_, "this is not a number that float64 can hold");
    at_ = end - text_.data();
    return number(value);
  }

  Expression call(const std::string& function, std::size_t start) {
    if (function == "normal") return closed(names_.normal(name()));
    ExpressionNode node;
    if (function == "d" || function == "min" || function == "max") {
      node.kind = function == "min" ? ExpressionNode::min : ExpressionNode::max;
      node.a = sum();
      if (!accept(',')) expected(fmt::format("',': {} takes two arguments", function));
      if (function == "d") return closed(names_.derivative(node.a, name()));
      node.b = sum();
    } else {
      node.kind = ExpressionNode::arithmetic;
      node.operation.function = Names::function(function);
      node.a = sum();
    }
    blame_ = start;
    return closed(make_expression(node));
  }

  Expression closed(Expression inside) {
    if (!accept(')')) expected("')'");
    return inside;
  }

  std::string name() {
    peek();
    blame_ = at_;
    while (std::isalnum(static_cast<unsigned char>(text_[at_])) != 0 || text_[at_] == '_') ++at_;
    return text_.substr(blame_, at_ - blame_);
  }

  // The next character that is not a space; '\0' at the end.
  unsigned char peek() {
    while (std::isspace(static_cast<unsigned char>(text_[at_])) != 0) ++at_;
    return text_[at_];
  }

  bool accept(unsigned char wanted) {
    const bool found = peek() == wanted;
    if (found) ++at_;
    return found;
  }

  [[noreturn]] void expected(const std::string& what) {
    if (peek() > 127) fail(at_, "only ASCII is understood here: retype this character");
    fail(at_, "expected " + what);
  }

  [[noreturn]] void unexpected() {
    if (peek() == '=') fail(at_, "there is one '=' too many");
    if (peek() == ')') fail(at_, "this bracket closes nothing");
    const bool is_operand = std::isalnum(peek()) != 0 || peek() == '(';
    expected(is_operand ? "an operator; a product needs its '*'" : "an operator");
  }

  [[noreturn]] void fail(std::size_t where, const std::string& cause) {
    blame_ = where;
    throw InputError("{}", cause);
  }

  const std::string& text_;
  const Names& names_;
  std::size_t at_ = 0;
  std::size_t blame_ = 0;  // the start of what is being worked on
  int nesting_ = 0;
};

}  // namespace

Expression parse_expression(const std::string& text, const Names& names) {
  return Parser(text, names).parse(false).left;
}

Equation parse_equation(const std::string& text, const Names& names) {
  return Parser(text, names).parse(true);
}

std::vector<std::string> split_list(const std::string& text) {
  std::vector<std::string> pieces(1);
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (c == ',' && depth == 0) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  for (std::string& piece : pieces) boost::trim(piece);
  return pieces;
}

}  // namespace locres
