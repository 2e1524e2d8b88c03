// --ignore: the user's consent to a run that leaves out something of its file.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "io/omission.hpp"

namespace scfree::cli {

class IgnoreFlag {
 public:
  /// The flag takes any of `names`, between commas, and may be repeated.
  void declare(Flags& flags, const std::vector<std::string>& names);

  bool has(std::string_view name) const;
  /// Throws `InputError` unless it has all the `omissions` of `file`. `limit` says what the solver
  /// can do, and goes on from "but".
  void check(const std::string& file, std::span<const io::Omission> omissions,
             std::string_view limit) const;

 private:
  std::vector<std::string> given_;
};

}  // namespace scfree::cli
