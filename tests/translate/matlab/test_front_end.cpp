// What the MATLAB front end parses, decides and refuses. check_all.m runs what it writes.
#include "apps/cli/program.hpp"
#include "ir/refusal.hpp"
#include "matlab/syntax.hpp"
#include "translation.hpp"

namespace scfree::test {
namespace {

using translate::matlab::Term;

/// A file whose function has `body`, from line 3 on.
std::string file_with(std::string_view body) {
  return fmt::format(
      "function r = f(X, C, y, w, rounds)\n% scfree: X(n, d), C(k, d), y(n, 1), w(d, 1), split "
      "n\n{}\n",
      body);
}

std::string tree_of(const Term& term) {
  if (term.kind == Term::Kind::number) return fmt::format("{}", term.number);
  if (term.kind == Term::Kind::all || term.kind == Term::Kind::end)
    return term.kind == Term::Kind::all ? ":" : "end";
  std::string operands;
  for (const Term& operand : term.operands)
    operands += (operands.empty() ? "" : " ") + tree_of(operand);
  return operands.empty() ? term.name : fmt::format("{}({})", term.name, operands);
}

std::string parsed(std::string_view expression) {
  return tree_of(translate::matlab::parse("f.m", file_with(fmt::format("r = {};", expression)))
                     .functions[0]
                     .body[0]
                     .value);
}

std::string explained(std::string_view body) {
  return translate::translate_matlab({"f.m", file_with(body)}).explanation;
}

void check_file_fails(const std::string& text, int line, const std::string& reason) {
  INFO(text);
  try {
    translate::translate_matlab({"f.m", text});
    FAIL_CHECK("it was translated");
  } catch (const translate::Refusal& refusal) {
    check_has(refusal.what(), {fmt::format("f.m:{}: ", line), reason});
  }
}

void check_fails(std::string_view body, int line, const std::string& reason) {
  check_file_fails(file_with(body), line, reason);
}

}  // namespace

TEST_CASE("operators bind as MATLAB's do") {
  CHECK(parsed("-a^b'") == "uminus(ctranspose(mpower(a b)))");
  CHECK(parsed("2^-a^b") == "mpower(mpower(2 uminus(a)) b)");
  CHECK(parsed("~a == b | c & d || e") == "||(or(eq(not(a) b) and(c d)) e)");
  CHECK(parsed("1:a+1:b < c") == "lt(colon(1 plus(a 1) b) c)");
  CHECK(parsed("a \\ b .* c.'") == "times(mldivide(a b) transpose(c))");
  CHECK(parsed("1./a + 1.e1 + .5d-1") == "plus(plus(rdivide(1 a) 10) 0.05)");
  CHECK(parsed("a(end, :, min(end, 2))") == "a(end : min(end 2))");
}

TEST_CASE("in brackets, spaces and lines part the elements") {
  CHECK(parsed("[a -b]") == "horzcat(a uminus(b))");
  CHECK(parsed("[a - b]") == "minus(a b)");
  CHECK(parsed("[a (1), b(1 -2)]") == "horzcat(a 1 b(minus(1 2)))");
  CHECK(parsed("[a' b' 'it''s']") == "horzcat(ctranspose(a) ctranspose(b) it's)");
  CHECK(parsed("[1 2 % first\n 3 ... so on\n 4;]") == "vertcat(horzcat(1 2) horzcat(3 4))");
  CHECK(parsed("a' + b' % it's") == "plus(ctranspose(a) ctranspose(b))");
}

TEST_CASE("a function file as editors save it gives the same code") {
  const std::string clean = file_with("r = sum(X, ...\n1);");
  const auto code_of = [](const std::string& text) {
    return translate::translate_matlab({"f.m", text}).code;
  };
  for (const char* ending : {"\r\n", "\r"}) {
    std::string text = "\xEF\xBB\xBF";
    for (const char c : clean) text += c == '\n' ? ending : std::string(1, c);
    CHECK(code_of(text + "% caf\xE9") == code_of(clean));
  }
}

TEST_CASE("a matrix of distances is never stored, however it is written") {
  for (const char* distances :
       {"D = sum(X.^2, 2) - 2 * X * C' + sum(C.^2, 2)';",
        "for j = 1:k, D(:, j) = sum((X - C(j, :)).^2, 2); end",
        "for i = 1:n, for j = 1:k, D(i, j) = norm(X(i, :) - C(j, :)); end, end"}) {
    INFO(std::string(distances));
    const std::string text =
        explained(fmt::format("n = size(X, 1); k = size(C, 1);\nfor it = 1:rounds\nD = zeros(n, "
                              "k); {}\n[~, idx] = min(D, [], 2);\n"
                              "for j = 1:k, C(j, :) = mean(X(idx == j, :), 1); end\nend\nr = C;",
                              distances));
    check_has(text,
              {"D: n x k", "never stores: D (n x ", "for all iterations of the loop at line 7"});
    CHECK(occurrences(text, "never stores: D") == 1);
    CHECK(occurrences(text, "    stores: D") + occurrences(text, "    stores: idx") == 0);
  }
}

TEST_CASE("a costly vector is kept for the loop that needs it, and a matrix is computed again") {
  const std::string text = explained(
      "P = X * C'; top = max(P, [], 2); r = 0;\nfor it = 1:rounds, r = r + sum(sum(exp(P - top - "
      "r))); end");
  check_has(text, {"    stores: top (n x 1)"});
  CHECK(occurrences(text, "    stores:") == 1);
  CHECK(occurrences(text, "never stores: P (n x k)") == 2);
}

TEST_CASE("chains are multiplied in the cheapest order") {
  check_has(explained("r = X * C' * C * w;"), {"X * (C' * (C * w))"});
  check_has(explained("r = y' * X * C' * C;"), {"((y' * X) * C') * C"});
  check_has(explained("r = X * X' * y;"), {"X * (X' * y)"});
}

TEST_CASE("what is outside the language is refused at its line") {
  check_fails("r = 1;\nc = {1};", 4, "cell arrays");
  check_fails("r.a = 1;", 3, "structs");
  check_fails("r = @(x) x;", 3, "anonymous functions");
  check_fails("switch rounds\nend", 3, "`switch`");
  check_fails("global g", 3, "`global`");
  check_fails("r = 2i;", 3, "`2i` is no real");
  check_fails("r = 1;\ndisp(r);", 4, "`disp`");
  check_fails("r = eval('1');", 3, "`eval` is neither");
  check_fails("r = f(X, C, y, w, 1);", 3, "recursive");
  check_fails("r = w; r(1) = [];", 3, "deleting");
  check_fails("r = (1 + 2;", 3, "`;` is unexpected");
  check_fails("if rounds\nr = 1;", 4, "`end` missing");
  check_fails("r = " + std::string(5000, '(') + "1;", 3, "nested more than");
  check_file_fails("r = 1;", 1, "no function file");
}

TEST_CASE("so are shapes that do not agree") {
  check_fails("r = X + C;", 3, "n x d and k x d do not agree");
  check_fails("r = X * C;", 3, "cannot be multiplied");
  check_fails("r = C + w;", 3, "do not agree");
  check_fails("r = sum(X(:) > w');", 3, "only with a number");
  check_fails("r = y;\nfor i = 1:numel(y)\nv = X(i, :);\nif y(i), v = 0; end\nr(i) = sum(v);\nend",
              6, "the same shape on every path");
  check_fails("r = inv(C);", 3, "square");
  check_fails("r = X * X';", 3, "split dimension twice");
  check_fails("r = y + y';", 3, "split dimension twice");
  check_fails("r = X(y > 0, :) + X;", 3, "different masks");
}

TEST_CASE("and rows that depend on each other") {
  check_fails("r = cumsum(y);", 3, "`cumsum`");
  check_fails("r = sort(X);", 3, "`sort`");
  check_fails("r = X \\ y;", 3, "dividing by a matrix with the split dimension");
  check_fails("r = y(2:end) - y(1:end - 1);", 3, "only a part of the split dimension");
  const std::string start = "n = numel(y); r = y; s = 0;\nfor i = 1:n\n";
  check_fails(start + "r(i) = r(max(i - 1, 1)) + y(i);\nend", 5, "loop-carried dependence");
  check_fails(start + "s = s / 2 + y(i);\nend\nr = s;", 5, "loop-carried dependence");
  check_fails(start + "s = s + y(i);\nr(i) = s;\nend", 6, "also read");
  check_fails(start + "s = s + y(i);\ns = s * 2;\nend\nr = s;", 6, "mixed operators");
  check_fails(start + "if y(i) < 0, break; end\nend", 5, "leaves the loop");
  check_fails(start + "r(i) = det(X(i, :)' * X(i, :));\nend", 5, "`det` runs on the host");
}

TEST_CASE("and a wrong comment") {
  const auto check = [](std::string_view comment, int line, const std::string& reason) {
    check_file_fails(fmt::format("function r = f(X)\n{}\nr = sum(X);", comment), line, reason);
  };
  check("% none", 1, "a comment must give");
  check("% scfree: X(n, d)", 2, "name the dimension to split");
  check("% scfree: X(n, d), split m", 2, "no argument has the dimension `m`");
  check("% scfree: Y(n, d), split n", 2, "`Y` is no argument");
  check("% scfree: X(n, d), X(n, 1), split n", 2, "twice");
  check("% scfree: X(n, d / 2), split n", 2, "a size is");
  check_file_fails("function r = f(X, n)\n% scfree: X(n, d), split n, own_rows\nr = sum(X) / n;", 2,
                   "counts the rows of all ranks");
}

TEST_CASE("mkoctfile builds the output, and Octave calls it in the place of the function") {
  const Shell shell;
  if (shell.run("command -v mkoctfile && command -v octave-cli").status != 0) {
    MESSAGE("skipped: there is no Octave");
    return;
  }
  shell.write("source/total.m",
              "function s = total(x)\n% scfree: x(n, 1), split n\ns = sum(x .^ 2);\n");
  const Outcome outcome = shell.run(
      "scfree-translate source/total.m -o total.cpp && CXXFLAGS='-std=c++20 -O0 -w' mkoctfile "
      "--mex total.cpp "
      "-I\"$INCLUDE\" -L\"$LIBRARY\" -Wl,-rpath,\"$LIBRARY\" -lscfree && "
      "octave-cli --norc --quiet --eval 'disp(total(transpose(1:10)))'");
  CHECK_MESSAGE(outcome.output == "385\n", outcome.errors);
}

}  // namespace scfree::test
