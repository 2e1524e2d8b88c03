// scfree-translate as a user's shell runs it, with the compilers that CC and CXX name.
#include "apps/cli/program.hpp"

namespace scfree::test {
namespace {

constexpr std::string_view doubling =
    "#pragma scfree arrays(x[n])\nvoid twice(float* x, int n) {\n  for (int i = 0; i < n; i++) "
    "x[i] *= 2;\n}\n";

/// C that is not C++, or means something else there, around loops whose pointers and names are
/// hard.
constexpr std::string_view awkward = R"(#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include "sizes.h"
enum Sign { NEGATIVE, POSITIVE };
const int version = 3;
static double time = 0.5;
static int before(const void* a, const void* b) {
  const float *x = a, *y = b;
  return (*x > *y) - (*x < *y);
}
#pragma scfree arrays(in[n], out[n])
static int smooth(float* restrict in, float* restrict out, int n, int steps) {
  register int local, at = 0;
  for (int step = 0; step < steps; step++) {
#pragma GCC unroll 4
    for (local = 1; local < n - 1; local++)
#define HALF(v) ((v) / 2)
      out[local] = HALF(in[local - 1] + in[local + 1]), at++;
    float* this = in;
    in = out;
    out = this;
  }
  return HALF(at) + local;
}
#pragma scfree arrays(x[n], sum[1])
void add_up(const float* x, int n, float* sum) {
  int i;
  if (n > 0)
    for (i = 0, *sum = 0; i < n; i++) *sum += time * SCALE * *x++;
  else
    *sum = -1;
}
int main(int argc, char** argv) {
  float *a = calloc(COUNT, sizeof *a), *b = calloc(COUNT, sizeof *b), sum;
  int seven = 7;
  const float pair[] = {seven, 2};
  enum Sign sign = argc > 0;
  a[COUNT / 2] = 64;
  printf("%d %d\n", smooth(a, b, COUNT, 4), __LINE__);
  add_up(a, COUNT, argc > 1 ? a : &sum);
  qsort(a, COUNT, sizeof *a, before);
  printf("%g %g %.12f %d %d %d\n", sum, a[COUNT - 1], sqrt(pair[1]), abs(-2.5), sign, version);
  return argv == NULL;
}
)";

}  // namespace

TEST_CASE("a whole program prints what it did, and by default a failure ends it with status 1") {
  const Shell shell;
  shell.write("source/a \"b\".c", awkward);
  shell.write("source/sizes.h", "#define COUNT 41\n");
  const Outcome built = shell.run(
      "mkdir out && ${CC:-cc} -w -DSCALE=3 source/*.c -lm -o original && "
      "scfree-translate source/*.c -o out/a.cpp -DSCALE=3 --depfile a.d && "
      "${CXX:-c++} -std=c++20 -w -I\"$INCLUDE\" -c out/a.cpp && nm a.o | grep ' R version' && "
      "${CXX:-c++} a.o -L\"$LIBRARY\" -Wl,-rpath,\"$LIBRARY\" -lscfree -o translated");
  REQUIRE_MESSAGE(built.status == 0, built.errors);
  check_has(shell.read("a.d"), {"out/a.cpp: ", "source/sizes.h"});
  const Outcome expected = shell.run("./original");
  CHECK(expected.output == "118 40\n96 24 1.414213562373 2 1 3\n");
  CHECK(shell.run("./translated").output == expected.output);
  const Outcome failed = shell.run("./translated overlap");
  CHECK(failed.status == 1);
  check_has(failed.errors,
            {"scfree: source/a \"b\".c:30: \"sum\", which the loop writes, overlaps \"x\""});
}

TEST_CASE("a refusal has status 2, and leaves an earlier output") {
  const Shell shell;
  shell.write("bad.c",
              "#pragma scfree arrays(x[n])\nvoid f(float* x, int n) {\n  for (int i = 1; i < n; "
              "i++)\n    x[i] += x[i - 1];\n}\n");
  shell.write("out.cpp", "earlier");
  shell.check_fails("scfree-translate bad.c -o out.cpp", 2, {"bad.c:4: ", "dependence"});
  CHECK(shell.read("out.cpp") == "earlier");
}

TEST_CASE("bad usage is named") {
  const Shell shell;
  shell.write("a.c", doubling);
  shell.check_fails("scfree-translate a.c", 2, {"-o OUT.cpp"});
  shell.check_fails("scfree-translate none.c -o a.cpp", 2, {"cannot read none.c"});
  shell.check_fails("scfree-translate a.f90 -o a.cpp", 2, {"a.f90 is no"});
  shell.check_fails("scfree-translate a.c -o ./a.c", 2, {"is an input"});
  shell.check_fails("scfree-translate a.c -o none/a.cpp", 2, {"none"});
  shell.check_fails("scfree-translate a.c --fast", 2, {"--fast"});
  CHECK(shell.read("a.c") == doubling);
  check_has(shell.run("scfree-translate a.c --explain").output, {"a.c:3: twice: the loop over i"});
  CHECK(shell.files().size() == 1);
}

TEST_CASE("files as editors save them give the same loop") {
  const Shell shell;
  const auto explained = [&](const std::string& text) {
    shell.write("a.c", text);
    return shell.run("scfree-translate a.c --explain").output;
  };
  const std::string clean = explained(std::string(doubling));
  REQUIRE(!clean.empty());
  std::string windows;
  for (const char c : doubling) windows += c == '\n' ? "\r\n" : std::string(1, c);
  CHECK(explained("\xEF\xBB\xBF" + windows) == clean);
  CHECK(explained(std::string(doubling) + "// caf\xE9, and no newline") == clean);
  CHECK(explained("  #  pragma /* why */ scfree arrays ( x [ n ] ) // so" +
                  std::string(doubling.substr(doubling.find('\n')))) == clean);
}

}  // namespace scfree::test
