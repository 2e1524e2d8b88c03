// What a statement may name.
#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "random.hpp"
#include "types.hpp"

namespace scfree::generator {

/// What a subscript, an offset or a key ranges over.
struct Axis {
  int count;
  std::string count_text;  ///< How the function may ask for it, such as `columns(x)`.
  int first = 0;
};

struct Symbol {
  /// An `indexed` symbol has a subscript for each of its axes, and so a variable has none.
  enum class Kind { indexed, table, field, sum, extreme };

  std::string name;  ///< A local variable of this name hides the symbol.
  Type type;
  Kind kind = Kind::indexed;
  std::vector<Axis> axes{};
  bool uniform = false;  ///< Whether it is the same for all elements.
  bool writable = false;
  std::string text = name;

  bool is_reduction() const { return kind == Kind::sum || kind == Kind::extreme; }
};

struct Scope {
  std::vector<Symbol> symbols{};
  std::vector<std::string> parameters{};  ///< The names that an inner block may declare again.
  std::string mask{};    ///< Under `any_lane`, the variable that says which lanes take part.
  std::string helper{};  ///< Takes two of `Real` and an `Int`. Empty within the helper.

  template <class Predicate>
  std::vector<Symbol> where(const Predicate& predicate) const {
    std::vector<Symbol> found;
    std::ranges::copy_if(symbols, std::back_inserter(found), predicate);
    return found;
  }
};

/// Gives each name once. Many mean something else in OpenCL C.
class Names {
 public:
  explicit Names(Random& random) : random_(random) {}

  std::string fresh(const std::string& stem) {
    if (opencl_words_.empty() || !random_.one_in(3)) return stem + std::to_string(count_++);
    std::string word = random_.pick(opencl_words_);
    std::erase(opencl_words_, word);
    return word;
  }

 private:
  Random& random_;
  int count_ = 0;
  std::vector<std::string> opencl_words_{
      "local", "global", "constant", "kernel", "half",   "read_only", "generic", "pipe",
      "step",  "sign",   "mix",      "dot",    "length", "barrier",   "float4",  "all"};
};

}  // namespace scfree::generator
