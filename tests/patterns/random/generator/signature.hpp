// A function's parameters, each with the argument that the test gives it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "random.hpp"
#include "scope.hpp"

namespace scfree::generator {

/// A type of stored values, and that of the expressions that read them.
struct Stored {
  std::string_view spelling;
  Type type;
};

/// A parameter such as `In<float> x`, and the shape of its argument.
struct ArrayParameter {
  std::string_view role;
  std::string_view spelling;
  std::string name;
  int rows;
  int columns;

  std::string declaration() const;
  /// As a `test::Shape`.
  std::string shape() const;
};

/// How a pattern passes arrays of some number of rows. An argument is C++ that may name `data`, a
/// `test::Arguments`.
struct Passing {
  int rows;
  std::function<std::string(const ArrayParameter&)> argument;
};

class Signature {
 public:
  Signature(Random& random, Names& names) : random_(random), names_(names) {}

  Stored one_of(Types types);
  Stored narrow();
  std::string fresh_name() { return names_.fresh("p"); }

  /// A parameter that random statements do not use.
  void add(const std::string& declaration, const std::string& argument);
  /// One that they use as `symbol`.
  void add(const std::string& declaration, const std::string& argument, const Symbol& symbol);
  /// One that follows another, and that only the plain twin has.
  void add_to_plain_twin(const std::string& declaration, const std::string& argument);

  /// An `In`, an `Out`, an `InOut` or an `Into`; or with `ends`, an `Ends` or an `Add`.
  void add_row(std::string_view role, Stored stored, const Passing& passing, int ends = 0);
  void add_row_of(int columns, std::string_view role, Stored stored, const Passing& passing,
                  int ends = 0);
  /// An `In` of `real`, and of each other class of types.
  void add_inputs(const Passing& passing);
  void add_tables(const std::function<std::string(const ArrayParameter&)>& argument);
  void add_values();
  /// A `Sum`, and a `Min` or a `Max`.
  void add_reductions();

  std::string declarations() const;
  std::string arguments() const;

  Scope scope;

 private:
  Stored any_integer();
  void add_reduction(std::string_view operation, std::string_view maker, Stored stored);

  Random& random_;
  Names& names_;
  std::vector<std::string> declarations_;
  std::vector<std::string> arguments_;
};

}  // namespace scfree::generator
