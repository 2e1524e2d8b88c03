#pragma once

#include <string>
#include <string_view>

#include "expressions.hpp"
#include "random.hpp"
#include "scope.hpp"

namespace scfree::generator {

/// Draws statements that mean the same for one element as on lanes. Control flow is uniform, and
/// under `any_lane` every effect is masked. A copy draws those of an inner block.
class Statements {
 public:
  /// They may increment two variables that no expression reads, and that the caller declares.
  static constexpr std::string_view uniform_counter = "shared_ticks";
  static constexpr std::string_view lane_counter = "ticks";

  Statements(Random& random, Names& names, Scope scope, bool reproducible)
      : random_(random), names_(names), scope_(std::move(scope)), reproducible_(reproducible) {}

  /// Declares a variable that differs by element, for later statements to use.
  std::string variable(const std::string& name, Type type);

  std::string any();

  /// An emission to each.
  std::string to_every_reduction();

 private:
  Expressions expressions() const { return {random_, scope_, reproducible_}; }
  std::string filled(std::string_view rule, Type type) const;

  std::string declaration(const std::string& name);
  std::string assignment();
  std::string emission();
  std::string side_effect();
  std::string control_flow();
  std::string block();

  std::string emission_to(const Symbol& reduction);
  std::string emitted_value(const Symbol& reduction) const;
  Symbol target(bool may_be_uniform) const;

  Random& random_;
  Names& names_;
  Scope scope_;
  bool reproducible_;
  int nesting_ = 0;
};

}  // namespace scfree::generator
