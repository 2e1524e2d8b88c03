// Translates text that a test gives.
#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "ir/refusal.hpp"
#include "translation.hpp"

namespace scfree::test {

/// A file whose function has `body`, from line 10 on. `before` is one line.
inline std::string function_with(std::string_view body, std::string_view before = "") {
  return fmt::format(
      "#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n{}\n"
      "#pragma scfree arrays(x[n], rows[n * d], keys[n], y[n], z[n * d], bins[k], total[1])\n"
      "void f(const double* x, const double* rows, const int* keys, double* y, double* z,\n"
      "       int* bins, double* total, double* unlisted, int n, int d, int k)\n{{\n{}\n}}\n",
      before, body);
}

inline translate::Translation translation_of(const std::string& text) {
  return translate::translate_c({"user.c", text});
}

}  // namespace scfree::test
