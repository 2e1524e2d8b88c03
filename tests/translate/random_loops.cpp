// random_loops SEED COUNT FILE: writes COUNT random functions that the translator accepts. Many of
// the drafts have a dependence, so one that it accepts wrongly fails the comparison. Their
// arithmetic is defined and exact.
#include <fmt/format.h>

#include <fstream>
#include <random>

#include "ir/refusal.hpp"
#include "translation.hpp"

namespace scfree::translate {
namespace {

constexpr std::string_view prelude = R"(#include <math.h>
#define LEAST(x, y) ((x) < (y) ? (x) : (y))
typedef struct { short first, second; } Pair;
static int clip(int x, int top) { if (x > top) return top; return x < -top ? -top : x; }
static Pair ordered(short x, short y) { Pair p = {x, y}; if (x > y) p = (Pair){y, x}; return p; }
static int find(const short* t, int x) {
  for (int j = 0; j < 8; j++) { if (t[j] % 4 == x % 4) return j; }
  return 0;
}
static void bump(unsigned* place, unsigned by) { if (by % 5 == 0) return; *place += by; }
typedef long (*Loop)(const int*, const unsigned char*, const short*, const double*, unsigned*, int*,
                     unsigned*, long*, double*, int, int, int);
)";

/// In these patterns a capital letter stands for a random part; see `part`.
using Patterns = std::initializer_list<const char*>;

// clang-format off
const Patterns leaves{
    "a[3 * i + C]", "a[i * 3]", "b[i]", "t[(E) & 7]", "t[J]", "x", "y", "u", "z", "i", "J", "d",
    "k", "7", "-3", "own[J]", "row[1]", "*row", "a[3 * (i / 2) + C]", "(i > 0 ? b[i - 1] : 9)"};
const Patterns operations{
    "(E + E)", "(E - E)", "((short)E * (signed char)E)", "(E / ((E & 15) + 1))", "(E % 7)",
    "(E ^ E)", "(E & E)", "(E | 3u)", "(E >> 2)", "((unsigned)E << C)", "(B ? E : E)", "(B)",
    "(- E)", "(~E)", "(unsigned char)E", "(long)E", "(int)D", "clip((short)E, 50)",
    "ordered(E, E).second", "(y != 0 ? 1000 / y : 1)"};
const Patterns rare_operations{
    "find(t, (short)E)", "own[(E) & 7]", "(u, x)", "(short)p[i]", "(short)o[2 * i + 1]",
    "(short)walk"};
const Patterns tests{
    "E < E", "E >= E", "E % 3 == 0", "!(E & 1)", "(B) && (B)", "(B) || (B)", "D < D", "d > 2",
    "J != 1", "b[i] > 128"};
const Patterns reals{
    "w[i * d]", "w[i * d + d - 1]", "v", "(double)(short)E", "(D + D)", "fabs(D)", "fmin(D, D)",
    "(B ? D : 2.0)", "(float)(short)E"};
const Patterns simple{
    "x = E % 1000;", "y = E;", "u ^= E;", "u += E;", "z = E;", "z--;", "v = fmod(D, 64);",
    "own[J] = E;", "R", "R", "R", "o[2 * i] = E;", "o[2 * i + 1] += E;", "p[i] = (short)E;",
    "bump(&u, E);", "bump(o + 2 * i, E);", "if (B) continue;", "kept = E; x = kept;"};
const Patterns compound{
    "if (B) { S }", "if (B) { S } else { S }", "if (B) { S } else if (B) { S }",
    "for (int I = 0; I < d; I++) { T }", "for (int I = 0; I <= 2; ++I) { T }",
    "for (int I = k - 1; I >= 0; I -= 2) { T }", "for (int I = J; I < 4; I++) { T }"};
const Patterns rare_compound{
    "for (int I = 0; I < (b[i] & 3); I++) { T }",
    "for (int I = 0; I < 4; I++) { T if (B) break; }",
    "switch (E & 3) { case 0: S break; case 1: S default: S break; case 3: S }",
    "{ int I = 0; while (I++ < 2 && (B)) { T } }", "{ int I = 0; do { T } while (++I < 2); }"};
const Patterns doubtful{
    "if (i > 0) x = p[i - 1] % 1000;", "p[(i + 1) % n] = (short)E;",
    "if (i + 1 < n) o[2 * i + 2] = E;", "x = r[C] % 100;", "u += total;", "y = kept;",
    "if (B) kept = E;", "r[(E) & 7] = E;", "r[C] *= 3; r[C] += 1;", "s[0] = s[1] + 1;",
    "f[0] = D - f[0];", "total = E;", "if (B) break;", "walk++;", "p[i / 2] = (short)E;",
    "scratch[C] = E;", "x = scratch[C];", "if (E > s[1]) s[1] = E;", "total += 0.5;",
    "total = 2 * total % 1000 + 1;", "r[C] = 7;"};
/// A function has one of each list, and so one operator for each output.
const std::initializer_list<Patterns> updates{
    {"r[(E) & 7] += E;", "r[J] -= E;", "r[(E) & 7] *= E | 1;", "r[C] ^= E;",
     "r[(E) & 7] |= 1u << (E & 31);", "r[J] &= ~(1u << (E & 31));",
     "if (u < r[z & 7]) r[z & 7] = u;", "r[z & 3]++, r[4 + (y & 3)] = 1 + r[4 + (y & 3)] + b[i];",
     "r[2 * (z & 3)] += E, r[2 * (y & 3) + 1] ^= E;"},
    {"s[(unsigned)E % k] += E;", "s[0] = LEAST(s[0], y);", "if (x >= s[z % k]) s[z % k] = x;",
     "s[k - 1] = s[k - 1] || (B);", "if (B) s[z % k] = 4;"},
    {"f[(E) & 3] += D;", "f[C] = fmax(f[C], D);", "if ((B) && v < f[z & 3]) f[z & 3] = v;",
     "f[0] -= D, f[1] = LEAST(f[1], v);"},
    {"total += E;", "total = total - E + 2;", "total++;", "total ^= E;",
     "if (total < x) total = x;"}};
// clang-format on

class Drafter {
 public:
  explicit Drafter(unsigned seed) : random_(seed) {}

  /// Every expression is drawn as an int or an unsigned that is safe to add to a few others.
  std::string function(int number) {
    own_updates_.clear();
    for (const Patterns& choices : updates) own_updates_.push_back(pick(choices));
    std::string text = fmt::format(
        "#pragma scfree arrays(a[n * 3], b[n], t[8], w[n * d], o[2 * n], p[n], r[8], s[k], f[4]) "
        "split(n)\n"
        "long loop_{}(const int* a, const unsigned char* b, const short* t, const double* w, "
        "unsigned* o, int* p,\n"
        "    unsigned* r, long* s, double* f, int n, int d, int k) {{\n"
        "  long total = 11; short kept = 5; int i, walk = 2; short scratch[3] = {{1, 2, 3}};\n",
        number);
    const std::string_view head =
        pick({"i = 0; i < n; i++", "i = 0; i < n; i++", "i = 1; n > i; i += 3",
              "i = n - 1; i >= 0; --i", "i = 2; i <= n - 2; ++i"});
    for (int loops = chance(4) ? 2 : 1; loops > 0; --loops) {
      text += fmt::format(
          "  for ({}) {{\n    const int* row = a + 3 * i; int x = b[i]; short y = row[2]; unsigned "
          "u = i;\n"
          "    unsigned char z = 1; double v = w[i * d]; short own[8] = {{4, 5}};\n",
          head);
      if (chance(4)) text += "    walk += 3;\n";
      if (chance(4)) text += "    for (int j = 0; j < 3; j++) scratch[j] = row[j];\n";
      text += expanded("    S\n    S\n    S\n    R\n  }\n", 0);
    }
    return text + (chance(8) ? "  return total + i + kept;\n}\n\n" : "  return total;\n}\n\n");
  }

 private:
  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  const char* pick(const std::vector<const char*>& patterns) {
    return patterns[random_() % patterns.size()];
  }

  std::string expanded(std::string_view pattern, int depth) {
    const std::string index = fmt::format("j{}", indices_.size());
    const auto is_word = [](char c) { return c >= 'A' && c <= 'Z'; };
    std::string text;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      const bool is_part = is_word(pattern[i]) && (i == 0 || !is_word(pattern[i - 1])) &&
                           (i + 1 == pattern.size() || !is_word(pattern[i + 1]));
      text += !is_part            ? std::string(1, pattern[i])
              : pattern[i] == 'I' ? index
                                  : part(pattern[i], depth, index);
    }
    return text;
  }

  std::string part(char kind, int depth, const std::string& index) {
    switch (kind) {
      case 'C':
        return std::to_string(random_() % 3);
      case 'J':
        return indices_.empty() ? "2" : indices_[random_() % indices_.size()];
      case 'E':
        if (depth > 3) return "x";
        return expanded(pick(depth > 1 || chance(2) ? leaves
                             : chance(10)           ? rare_operations
                                                    : operations),
                        depth + 1);
      case 'B':
        return depth > 2 ? "y > 0" : expanded(pick(tests), depth + 1);
      case 'D':
        return depth > 2 ? "v" : expanded(pick(reals), depth + 1);
      case 'R':
        return expanded(pick(own_updates_), 0);
      case 'T': {
        indices_.push_back(index);
        std::string body = statements();
        indices_.pop_back();
        return body;
      }
      default:
        return statements();
    }
  }

  std::string statements() {
    ++nesting_;
    std::string text;
    for (int count = chance(2) ? 1 : 2; count > 0; --count) {
      const bool nests = nesting_ < 3 && chance(2);
      text += expanded(pick(nests        ? (chance(8) ? rare_compound : compound)
                            : chance(10) ? doubtful
                                         : simple),
                       0) +
              " ";
    }
    --nesting_;
    return text;
  }

  std::mt19937 random_;
  std::vector<const char*> own_updates_;
  std::vector<std::string> indices_;
  int nesting_ = 0;
};

void write_loops(unsigned seed, int count, const std::string& path) {
  Drafter drafter(seed);
  std::string text(prelude);
  std::string table;
  int refused = 0;
  for (int number = 0; number < count;) {
    const std::string draft = drafter.function(number);
    try {
      translate_c({path, std::string(prelude) + draft});
      text += draft;
      table += fmt::format("loop_{}, ", number++);
    } catch (const Refusal& refusal) {
      const std::string_view reason = refusal.what();
      const auto has = [&](std::string_view words) {
        return reason.find(words) != std::string_view::npos;
      };
      if (!(has("dependence") || has("mixed operators") || has("`break`")) ||
          ++refused > 10 * count)
        throw std::runtime_error(fmt::format("{}\n{}", reason, draft));
    }
  }
  std::ofstream(path) << fmt::format(
      "/* {} drafts were refused. */\n{}const Loop random_loops[] = {{{}0}};\n", refused, text,
      table);
}

}  // namespace
}  // namespace scfree::translate

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::invalid_argument("usage: random_loops SEED COUNT FILE");
    scfree::translate::write_loops(std::stoul(argv[1]), std::stoi(argv[2]), argv[3]);
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return 1;
  }
}
