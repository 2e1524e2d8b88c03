// An output is spared its zeros only where no function could tell.
#include <doctest/doctest.h>

#include <array>

#include "codegen/output_analysis.hpp"

namespace scfree::detail {
namespace {

bool clears_y(std::string_view body) {
  const std::array parameters{Parameter{.name = "x", .role = Role::in, .type = {}, .columns = 3},
                              Parameter{.name = "z", .role = Role::in, .type = {}, .columns = 2},
                              Parameter{.name = "y", .role = Role::out, .type = {}, .columns = 3}};
  const Source source{
      .name = "f", .parameters = "(In<int> x, In<int> z, Out<int> y)", .text = body, .file = {}};
  return needs_zeros(source, parameters, 2, nullptr);
}

TEST_CASE("an output that is plainly overwritten needs no zeros") {
  for (const std::string_view body : {
           "{ y[2] = 1; if (x[0]) { int a = 1; } y[0] = x[0]; y[1] = columns(y); y[0] += y[1]; }",
           "{ for (int j = 0; j < columns(x); ++j) y[j] = 2 * x[j]; return; }",
           "{ for (long j = 0; j < columns(z); j++) { int s = 0; for (int k = 0; k < j; ++k) s += "
           "k; y[j] = s; } y[2] = 0; }",
       })
    CHECK_MESSAGE(!clears_y(body), body);
}

TEST_CASE("any other does") {
  for (const std::string_view body : {
           "{ y[0] = 1; y[1] = 1; }",
           "{ y[0] = 1; y[1] = y[2]; y[2] = 1; }",
           "{ y[0] = 1; y[1] += 1; y[2] = 1; }",
           "{ y[0] = 1; y[1] = 1; if (x[0]) y[2] = 1; }",
           "{ y[0] = 1; y[1] = 1; if (x[0]) return; y[2] = 1; }",
           "{ if (x[0]) x[1]; else y[0] = 1; y[1] = 1; y[2] = 1; }",
           "{ int y[3]; y[0] = 1; y[1] = 1; y[2] = 1; }",
           "{ for (int j = 0; j < columns(z); ++j) y[j] = 1; }",
           "{ for (int j = 1; j < 3; ++j) y[j] = 1; }",
           "{ for (int j = 0; j < 3 - 1; ++j) y[j] = 1; }",
           "{ for (int j = 0; j < 3; j += 2) y[j] = 1; }",
           "{ for (int j = 0; j < 3; ++j) y[0] = 1; }",
           "{ for (int j = 0; j < 3; ++j) if (x[j]) y[j] = 1; }",
           "{ for (int j = 0; j < 3; ++j) { if (x[j]) continue; y[j] = 1; } }",
           "{ for (int j = 0; j < 3; ++j) { y[j] = 1; ++j; } }",
           "{ for (int j = 0; j < 3; ++j) { y[j] = (j)++; } }",
           "{ for (int j = 0; j < 3; ++j) { const int j = 0; y[j] = 1; } }",
           "{ for (int j = 0; j < 3; ++j) { y[j] = 1; int next = y[2]; } }",
       })
    CHECK_MESSAGE(clears_y(body), body);
}

}  // namespace
}  // namespace scfree::detail
