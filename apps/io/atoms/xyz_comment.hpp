// The second line of an XYZ frame, in which extended XYZ describes the rest.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "io/atoms/particles.hpp"
#include "io/text/line_scanner.hpp"

namespace scfree::io {

/// Where an atom's line holds what; -1 where it does not. Plain XYZ has these defaults.
struct XyzColumns {
  int species = 0;
  int atomic_number = -1;
  int type = -1;
  int position = 1;
  int velocity = -1;
  int momentum = -1;
  std::vector<std::pair<Stated StatedModel::*, int>> parameters{};
  std::vector<int> charges{};
  std::vector<int> freedoms{};  ///< Flags that are false for an atom that is held in place.
  bool has_split_velocity = false;
  int count = 4;
  bool are_declared = false;
};

/// Reads the scanner's line into the box, the model and the omissions of `atoms`.
XyzColumns read_xyz_comment(const LineScanner& scanner, Atoms& atoms);

bool is_true(std::string_view flag);

}  // namespace scfree::io
