// A MATLAB function file, parsed.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace scfree::translate::matlab {

struct Term {
  enum class Kind {
    number,
    text,       ///< In quotes.
    handle,     ///< `@name`
    name,       ///< A variable, or a function without arguments.
    apply,      ///< `name(operands)`: an index or a call.
    operation,  ///< An operator or brackets, by the name of its function; or "&&" or "||".
    all,        ///< `:` as a subscript.
    end,
    ignored,  ///< `~` as a target.
  };

  Kind kind = Kind::number;
  int line = 0;
  std::string name{};
  double number = 0;
  std::vector<Term> operands{};

  bool is(Kind other, std::string_view its_name) const { return kind == other && name == its_name; }
  bool has_name() const { return kind == Kind::name || kind == Kind::apply; }
};

/// Whether `word` is one of `words`, each of which has a space on either side.
inline bool is_one_of(std::string_view word, std::string_view words) {
  return words.find(" " + std::string(word) + " ") != std::string_view::npos;
}

using NameSet = std::set<std::string>;

struct Command;
using Commands = std::vector<Command>;

struct Command {
  enum class Kind {
    assign,
    call,
    branch,
    for_loop,
    while_loop,
    break_loop,
    continue_loop,
    return_now
  };

  Kind kind = Kind::assign;
  int line = 0;
  std::vector<Term> targets{};  ///< Of a `for`, its variable.
  Term value{};                 ///< Or the condition, or the range.
  Commands body{};
  Commands otherwise{};
  NameSet live_after{};    ///< What may be read after it, before it is next assigned whole.
  NameSet live_at_head{};  ///< The same where a loop's body starts.

  bool is_loop() const { return kind == Kind::for_loop || kind == Kind::while_loop; }
};

struct Function {
  std::string name;
  int line = 0;
  std::vector<std::string> parameters{};  ///< "~" for one that is ignored.
  std::vector<std::string> results{};
  Commands body{};
};

/// An argument in the `% scfree:` line.
struct Declared {
  std::string name;
  std::vector<Term> sizes;  ///< Two or three.
  bool is_logical = false;
};

struct File {
  std::string path;
  std::vector<Function> functions{};  ///< The first is the one to translate.
  int signature_line = 0;
  std::vector<Declared> arguments{};  ///< One for each of its parameters.
  std::string split{};
  bool computes_in_single = false;
  bool own_rows = false;

  const Function* find(std::string_view name) const;
};

/// Throws `Refusal`.
File parse(const std::string& path, std::string_view text);

}  // namespace scfree::translate::matlab
