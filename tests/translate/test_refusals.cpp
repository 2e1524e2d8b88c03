#include "apps/cli/program.hpp"
#include "translate/sources.hpp"

namespace scfree::test {
namespace {

void check_file_refused(const std::string& text, int line, const std::string& reason) {
  INFO(text);
  try {
    translation_of(text);
    FAIL_CHECK("it was translated");
  } catch (const translate::Refusal& refusal) {
    check_has(refusal.what(), {fmt::format("user.c:{}: ", line), reason});
  }
}

/// `statements` are the main loop's body, from line 11 on.
void check_refused(std::string_view statements, int line, const std::string& reason,
                   std::string_view before = "") {
  check_file_refused(
      function_with(
          fmt::format(
              "double s = 0; int m = 0; for (int i = 0; i < n; i++) {{\n{}\n}} *total += s + m;",
              statements),
          before),
      line, reason);
}

}  // namespace

TEST_CASE("loop-carried dependences are refused") {
  check_refused("if (i > 0)\ny[i] = y[i - 1] + x[i];", 12, "loop-carried dependence");
  check_refused("if (i + 1 < n) y[i] = y[i + 1];", 11, "loop-carried dependence");
  check_refused("s = 0.9 * s + x[i];", 11, "no reduction");
  check_refused("s = x[i] - s;", 11, "no reduction");
  check_refused("m += x[i];", 11, "no reduction");
  check_refused("y[keys[i]] = x[i];", 11, "several iterations may write");
  check_refused("y[i / 2] = x[i];", 11, "several iterations may write");
  check_refused("for (int j = 0; j <= d; j++) z[i * d + j] = x[i];", 11,
                "several iterations may write");
  check_refused("if (x[i] > 0) y[m++] = x[i];", 11, "loop-carried dependence");
  check_refused("if (x[i] > 0) m = i;", 11, "may be used after the loop");
  check_refused("static int calls; y[i] = x[i] + calls++;", 11, "is static");
  check_refused(
      "y[i] = x[i] + next();", 5, "loop-carried dependence",
      "static unsigned state; static unsigned next(void) { return state = state * 69069 + 1; }");
  check_file_refused(
      function_with(
          "double last = 0;\nfor (int i = 0; i < n; i++) {\ny[i] = x[i] - last;\nlast = x[i]; }"),
      12, "`last`");
  check_file_refused(function_with("int best;\nfor (int i = 0; i < n; i++) {\nif (x[i] > 0) best = "
                                   "keys[i];\nbins[best]++; }"),
                     13, "`best`");
  check_file_refused(
      function_with(
          "double t[2] = {0};\nfor (int i = 0; i < n; i++) {\nt[0] = x[i];\ny[i] = t[keys[i]]; }"),
      13, "`t`");
}

TEST_CASE("aliases hide no dependence") {
  check_file_refused(
      function_with(
          "const double* before = y;\nfor (int i = 1; i < n; i++)\ny[i] = before[i - 1] + x[i];"),
      12, "`y`");
  check_file_refused(
      function_with(
          "double s = 0, *p = &s;\nfor (int i = 0; i < n; i++) {\ns += x[i];\ny[i] = *p; }"),
      13, "also read");
  check_refused("shift(&y[i]);\ny[i] += x[i];", 5, "loop-carried dependence",
                "static void shift(double* p) { p[0] = p[1]; }");
}

TEST_CASE("memory that has another name is no temporary") {
  check_file_refused(function_with("double* own; unlisted = own = malloc(8 * n);\nfor (int i = 0; "
                                   "i < n; i++)\nown[keys[i]] = x[i];"),
                     12, "several iterations may write");
}

TEST_CASE("an output that is also read is refused") {
  check_refused("s += x[i];\ny[i] = s;", 12, "the output `s` is also read");
  check_refused("bins[keys[i]]++;\nif (bins[0] > 9) y[i] = x[i];", 12,
                "the output `bins` is also read");
  check_refused("s += s * x[i];", 11, "also read");
  check_refused("if (x[i] < s) { s = x[i]; m = i; }", 11, "loop-carried dependence");
}

TEST_CASE("mixed operators are refused") {
  check_refused("s += x[i];\ns *= 2;", 12,
                "mixed operators: `s` takes a product here, and a sum at line 11");
  check_refused("bins[keys[i]] += 1;\nif (keys[i] > bins[0]) bins[0] = keys[i];", 12,
                "mixed operators");
  check_refused("if (x[i] < 0) s = 0;\ns += x[i];", 12, "mixed operators");
  check_refused("s += x[i];\nif (keys[i]) s = x[i];", 12, "mixed operators");
}

TEST_CASE("leaving the main loop, or changing its range, is refused") {
  check_refused("s += x[i];\nif (x[i] < 0) break;", 12, "`break` leaves the main loop");
  check_refused("if (x[i] < 0) return;", 11, "`return` leaves the main loop");
  check_refused("if (x[i] < 0) goto next;\nnext:;", 11, "`goto`");
  check_refused("if (x[i] < 0) i++;", 11, "range depends on `i`");
  check_refused("if (x[i] < 0) n--;", 6, "depends on `n`, which the function changes");
  check_file_refused(function_with("int m = n; for (int i = 0; i < m; i++)\nif (x[i] < 0) m--;"),
                     11, "range depends on `m`");
  check_file_refused(function_with("int i = 0;\nwhile (x[i] > 0) i++;"), 11, "must count");
  check_file_refused(function_with("for (int i = 1; i < n; i *= 2) *total += x[i];"), 10,
                     "must count");
}

TEST_CASE("I/O and unknown calls are refused") {
  check_refused("printf(\"%g\", x[i]);", 11, "I/O in the loop: `printf`");
  check_refused("assert(x[i] > 0);", 11, "`assert`");
  check_refused("y[i] = x[i] + rand();", 11, "an unknown call: `rand`");
  check_refused("y[i] = elsewhere(x[i]);", 11, "an unknown call: `elsewhere`",
                "double elsewhere(double);");
  check_refused("y[i] = shape(x[i]);", 11, "pointer to a function", "double (*shape)(double);");
  check_refused("double* t = malloc(8); *t = x[i];", 11, "declare a local array");
  check_refused("y[i] = steps(keys[i]);", 5, "recursive",
                "static int steps(int v) { return v < 2 ? 0 : 1 + steps(v / 2); }");
}

TEST_CASE("what no device has is refused") {
  check_refused("long double t = x[i]; y[i] = t;", 11, "long double");
  check_refused("volatile double t = x[i]; y[i] = t;", 11, "volatile");
  check_refused("m += *(const int*)&x[i];", 11, "reads `const double` as `const int`");
  check_refused("union Both u; u.d = x[i]; m += u.i;", 11, "no plain struct",
                "union Both { double d; int i; };");
  check_refused("const double* p = keys[i] ? x : rows; s += p[i];", 11, "different arrays");
  check_refused("double t[keys[i]]; t[0] = x[i]; s += t[0];", 10, "the length of `t`");
  check_refused("double t[5000]; t[0] = x[i]; s += t[keys[i]];", 10, "32 KiB");
  check_refused("unlisted[i] = x[i];", 11, "`unlisted` has no length");
}

TEST_CASE("the length of a pointer to rows must be known to count rows") {
  const auto file_with = [](std::string_view listing, std::string_view row) {
    return fmt::format(
        "#pragma scfree arrays({}, keys[n], y[n])\nvoid f(double A[][400], int* keys, double* y, "
        "int n, int m) {{\nfor (int i = 0; i < n; i++) y[i] = A[{}][7];\n}}",
        listing, row);
  };
  check_file_refused(file_with("A[n * 400]", "i"), 3, "as A[rows][400]");
  check_file_refused(file_with("A[m]", "keys[i]"), 3, "counts rows and not numbers");
  check_file_refused(file_with("A[n][40]", "i"), 1, "are [400] by its type, not [40]");
  CHECK_NOTHROW(translation_of(file_with("A[n]", "i")));
  CHECK_NOTHROW(translation_of(file_with("A[m][20 * 20]", "keys[i]")));
}

TEST_CASE("a wrong pragma is refused at its line") {
  const auto check = [](std::string_view pragma, const std::string& reason) {
    check_file_refused(fmt::format("\n#pragma scfree {}\nvoid f(float* x, int n) {{\nfor (int i = "
                                   "0; i < n; i++) x[i] = 1;\n}}",
                                   pragma),
                       2, reason);
  };
  check("array(x[n])", "unexpected `array`");
  check("arrays(x[n]", "ends too soon");
  check("arrays(x)", "`x` has no length");
  check("arrays(x[])", "unexpected `]`");
  check("arrays(x[m])", "undeclared identifier 'm'");
  check("arrays(x[n], x[n])", "twice");
  check("arrays(n[1])", "no pointer");
  check("arrays(x[n / 2.0])", "no integer");
  check("arrays(x[n]) split(m)", "no loop of `f` has `m`");
  check("arrays(x[n][3])", "x[(n) * (3)]");
  check_file_refused("#pragma scfree arrays()\nint x;", 1, "just before a function");
  check_file_refused("#if 0\n#pragma scfree arrays()\n#endif\n// #pragma scfree\nvoid f(void) {}",
                     1, "no function is marked");
  check_file_refused("#pragma scfree\nvoid f(void) {}", 2, "has no loop");
}

TEST_CASE("so is what is no C, or would mean something else in C++") {
  const std::string_view loop = "for (int i = 0; i < n; i++) y[i] = x[i];";
  check_file_refused(function_with("y[0] = ;"), 10, "expected expression");
  check_file_refused(function_with(loop, "int size(void) { return sizeof('a'); }"), 5,
                     "size differs in C++");
  check_file_refused(function_with(loop, "void g(int n, double a[n][n]) {}"), 5, "variable length");
  check_file_refused(function_with(loop, "int table[3] = {[2] = 1};"), 5, "the output is C++");
  check_file_refused(function_with(loop, "int new(void) { return 1; }"), 5, "keyword of C++");
  check_file_refused(function_with(loop, "double g(double* a) { return g((double[]){1, 2}); }"), 5,
                     "literals of arrays");
  check_file_refused(
      function_with("#pragma omp parallel\n{ for (int i = 0; i < n; i++) y[i] = x[i]; }"), 10,
      "OpenMP");
  check_file_refused(
      function_with("BOTH", "#define BOTH *total = 0; for (int i = 0; i < n; i++) *total += x[i];"),
      10, "part of a macro");
}

}  // namespace scfree::test
