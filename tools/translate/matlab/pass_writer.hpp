// Turns a pass into a loop of the IR, and small values into matrices that a row can read.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "matlab/schedule.hpp"

namespace scfree::translate::matlab {

/// Thrown to translate the function again, with something learned.
struct Retry {
  enum class Lesson {
    changes_shape,   ///< The variable does not keep its shape in the loop.
    changes_kind,    ///< The loop's first iteration must come before the loop.
    stores_columns,  ///< The loop's columns cannot be left to their consumers.
  };

  Retry(Lesson its_lesson, int loop_line, std::string_view name = {})
      : lesson(its_lesson), line(loop_line), variable(std::hash<std::string_view>{}(name)) {}

  Lesson lesson;
  int line;
  std::size_t variable;  ///< A hash of its name, so that copying cannot throw.

  auto operator<=>(const Retry&) const = default;
};

Matrix matrix_of(RowWriter& writer, const Value& value);

struct WrittenPass {
  Loop loop;
  std::vector<Assumption> assumptions;
  bool may_fault = false;
};

WrittenPass write_pass(const Pass& pass, const Loops& loops, const std::string& path);

/// An array whose rows are the elements of a loop. Its index is the column.
const Array* rows_array(const Loops& loops, const std::string& name, std::string memory,
                        const Size& width, Type type);
Array* outer_array(const Loops& loops, const std::string& name, std::string memory, Expr bytes);

}  // namespace scfree::translate::matlab
