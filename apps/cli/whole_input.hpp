// What the drivers share whose ranks each read the whole input, and then plan who keeps which part.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "cli/driver.hpp"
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

/// Throws `InputError` unless `file` has this extension and can be written.
void check_result_file(const std::string& file, std::string_view extension);

/// A part of the driver's compute time.
class Phase {
 public:
  explicit Phase(Driver& driver) : driver_(&driver) {}

  /// Calls `step`, and counts its time.
  void run(const std::function<void()>& step);
  /// Without the waits for device programs.
  double seconds() const { return seconds_; }

 private:
  Driver* driver_;
  double seconds_ = 0;
};

}  // namespace scfree::cli
