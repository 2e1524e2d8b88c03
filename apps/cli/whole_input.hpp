// What the drivers share whose ranks each read the whole input, and then plan who keeps which part.
#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "cli/input.hpp"

namespace scfree::cli {

struct WholeInputFlags : InputFlags {
  int example_size = 0;  ///< 0 unless it is given.

  void declare(Flags& flags, std::string_view formats, const std::string& size_help);
  /// Throws `InputError` for flags that contradict each other.
  void check() const;

  bool f32() const { return wants_f32(false); }
  const char* precision_name() const { return f32() ? "f32" : "f64"; }
};

}  // namespace scfree::cli
