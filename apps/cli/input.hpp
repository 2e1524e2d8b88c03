// What every driver's input has: files or a generated example, and a precision.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "cli/driver.hpp"
#include "io/table/table_options.hpp"

namespace scfree::cli {

struct InputFlags {
  std::string file;
  std::string generate;
  std::string precision;
  io::TextOptions text;

  /// Declares all but the file. `size_name` shows the form of the example's size.
  void declare_example(Flags& flags, const std::string& size_name, std::string_view example_size);
  void declare_encoding(Flags& flags);
  /// Declares what settles the reading of delimited text, but for the encoding.
  void declare_layout(Flags& flags);
  /// Declares both, in a section of their own.
  void declare_delimited(Flags& flags);
  /// Throws `InputError` for flags that contradict each other.
  void check() const;

  bool wants_f32(bool input_holds_f32) const {
    return precision.empty() ? input_holds_f32 : precision == "f32";
  }
};

/// What a picture calls the input.
std::string title_of(const InputFlags& flags);

/// Where to read `file`, which is "-" for standard input and may be empty. Throws `InputError`
/// unless every rank would read the same. Collective.
std::string input_path(Driver& driver, const std::string& file);
std::vector<std::string> input_paths(Driver& driver, std::vector<std::string> files);

}  // namespace scfree::cli
