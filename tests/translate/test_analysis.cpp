// What the translator decides, as `--explain` and its output show it.
#include "apps/cli/program.hpp"
#include "translate/sources.hpp"

namespace scfree::test {
namespace {

std::string explanation_of(std::string_view body) {
  return translation_of(function_with(body)).explanation;
}

}  // namespace

TEST_CASE("variables are classed through their aliases") {
  check_has(explanation_of(R"(double t; int j; double* sum = total;
      for (int i = 0; i < n; i++) {
        const double* row = &rows[i * d];
        for (t = 0, j = 0; j < d; j++) t += row[j] * x[keys[i]];
        *(y + i) = t;
        if (t > 0) z[i * d] = t;
        *sum *= t;
        bins[keys[i]] |= 1; })"),
            {"user.c:11: f: the loop over i", "rows   input, split by i: rows of d double",
             "x      input, replicated", "y      output, split by i: rows of 1 double\n",
             "which keep what is not written", "total  output, replicated: a reduction by product",
             "a reduction by bitwise or", "temporaries: j, t", "x: accesses an iteration: d;"});
}

TEST_CASE("the main loop is the one over the rows") {
  const auto check = [](std::string_view body, std::string_view index) {
    const std::string explanation = explanation_of(body);
    check_has(explanation, {fmt::format("the loop over {} runs", index)});
    CHECK(occurrences(explanation, "runs in parallel") == 1);
  };
  check(
      "for (int c = 0; c < k; c++) bins[c] = 0;\nfor (int i = 0; i < n; i++) bins[keys[i]]++;\n"
      "for (int a = 0; a < k; a++) for (int b = 0; b < a; b++) bins[a] += bins[b] * bins[b];",
      "i");
  check(
      "for (int round = 0; round < 9; round++) { for (int i = 0; i < n; i++) y[i] += x[i]; "
      "bins[round] = 1; }",
      "i");
  check("for (int j = 0; j < d; j++) for (int i = 0; i < n; i++) *total += rows[i * d + j];", "i");
  check("for (int step = 0; step < k; step++) *total += step;", "step");
  check_has(translation_of(
                "#pragma scfree arrays(x[n * d], m[d]) split(d)\nvoid f(float* x, float* m, int n, "
                "int d) {\n"
                "for (int j = 0; j < d; j++) for (int i = 0; i < n; i++) m[j] += x[i * d + j]; }")
                .explanation,
            {"over j"});
}

TEST_CASE("adjacent loops over one range are fused, unless the second needs all of the first") {
  const std::string first =
      "double s = 0; for (int i = 0; i < n; i++) { y[i] = 2 * x[i]; s += x[i]; }\n";
  const auto loops_with = [&](std::string_view second) {
    return occurrences(explanation_of(first + std::string(second) + " *total += s;"),
                       "runs in parallel");
  };
  check_has(explanation_of(first + "for (int j = 0; j < n; j++) *total += y[j];"),
            {"fused with the loop at line 11"});
  CHECK(loops_with("int m = 0; for (int i = 0; i < n; i++) s += y[i] + m;") == 1);
  CHECK(loops_with("for (int i = 0; i < n; i++) y[i] /= s;") == 2);
  CHECK(loops_with("for (int i = 0; i < n; i++) z[i] = y[n - 1 - i];") == 2);
  CHECK(loops_with("for (int i = 1; i < n; i++) z[i] = y[i];") == 2);
  CHECK(loops_with("s *= 2; for (int i = 0; i < n; i++) s += y[i];") == 2);
}

TEST_CASE("a lesser loop that is unsafe stays on the host, with a note") {
  const auto result = translation_of(function_with(
      "for (int i = 0; i < n; i++) for (int j = 0; j < d; j++) y[i] += rows[i * d + j];\n"
      "for (int i = 0; i < n; i++) printf(\"%g\", y[i]);"));
  REQUIRE(result.notes.size() == 1);
  check_has(result.notes[0], {"user.c:11: this loop stays on the host", "printf"});
  check_has(result.code, {"printf(\"%g\", y[i]);"});
}

TEST_CASE("branches become selects, unless lanes cannot follow them") {
  const auto with = [](std::string_view statement) {
    return translation_of(function_with(fmt::format(
        "for (int i = 0; i < n; i++) {{ double v = x[i], t[4] = {{1}};\n{} y[i] = v; }}",
        statement)));
  };
  check_has(with("if (v < 0) v = 0;").code,
            {"SCFREE_LANE_FUNCTION", "v = select(taken, 0.0, v);", "#line 10 \"user.c\""});
  check_has(with("if (v < 0) v = n / k;").code, {"SCFREE_LANE_FUNCTION", "if (any_lane(taken))"});
  check_has(with("while (v > 1) v /= 2;").explanation,
            {"without lanes: a loop's length differs by element at line 11"});
  check_has(with("v = t[keys[i]];").explanation, {"without lanes: a local array's index"});
  check_has(with("v = v < 0 ? n / k : v;").explanation, {"without lanes: an arm of a choice"});
}

}  // namespace scfree::test
