// random_functions_generator SEED COUNT FILE: writes the functions of COUNT seeds, from SEED on, as
// C++ that defines `test::random_functions`. A function depends on its own seed alone.
#include <fmt/format.h>

#include <array>
#include <fstream>
#include <stdexcept>

#include "loops.hpp"
#include "statements.hpp"
#include "text.hpp"

namespace scfree::generator {
namespace {

/// Seven seeds in a row have every pattern and every boundary, and 21 have every pair of them.
Loop draw_loop(unsigned seed, Random& random, Signature& signature) {
  constexpr std::array boundaries{"fixed", "clamp", "periodic"};
  switch (const int pattern = static_cast<int>(seed % 7)) {
    case 0:
      return reduce_loop(random, signature);
    case 4:
      return edge_loop(random, signature);
    case 5:
      return node_loop(random, signature);
    case 6:
      return batch_loop(signature);
    default:
      return stencil_loop(random, signature, pattern, boundaries.at(seed % 3));
  }
}

std::string draw_helper(const std::string& name, Random& random, bool reproducible) {
  Names names(random);
  const Scope scope{.symbols = {{.name = names.fresh("a"), .type = Type::real},
                                {.name = names.fresh("b"), .type = Type::real},
                                {.name = names.fresh("n"), .type = Type::i32}}};
  // The constant shows how wide `real` is.
  return fmt::format(
      "SCFREE_HELPER(Real, {0}, (Real {1}, Real {2}, Int {3}), {{\n"
      "return {1} * (real)0.1 + {4};\n}});\n",
      name, scope.symbols[0].name, scope.symbols[1].name, scope.symbols[2].name,
      Expressions(random, scope, reproducible).of(Type::real));
}

/// Each variable is declared, may be changed by a random statement, and is then recorded.
std::string draw_body(const Loop& loop, Statements statements, Random& random, Names& names) {
  std::string body =
      loop.prologue + fmt::format("uint {} = 0;\nUInt {} = 0;\n", Statements::uniform_counter,
                                  Statements::lane_counter);
  for (int number = 0; number < loop.variables; ++number) {
    const std::string name = names.fresh("v");
    const Type type = random.pick(all_types);
    body += statements.variable(name, type);
    body += statements.any();
    body += loop.record(name, type, number);
  }
  body += statements.to_every_reduction();
  const std::string counters =
      fmt::format("({} << 16 ^ {})", Statements::uniform_counter, Statements::lane_counter);
  return body + loop.record(counters, Type::u32, loop.variables);
}

constexpr std::string_view function_template = R"(
namespace seed_{seed} {{

using real = {real};

{helper}
{lanes}
{plain}
const RandomFunction twins {{
.seed = {seed},
.reproducible = {reproducible},
.text = R"text(real is {real}
{helper}{lanes})text",
.run_plain = [](scfree::Runtime& runtime, Arguments& data) {{
const auto& function = plain_{seed};
{plain_call}}},
.run_on_lanes = [](scfree::Runtime& runtime, Arguments& data) {{
const auto& function = lanes_{seed};
{lanes_call}}}}};

}}  // namespace seed_{seed}
)";

std::string draw_function(unsigned seed) {
  Random random(seed);
  Names names(random);
  const bool reproducible = seed % 2 == 0;
  Signature signature(random, names);
  const Loop loop = draw_loop(seed, random, signature);
  signature.scope.helper = fmt::format("helper_{}", seed);
  const std::string helper = draw_helper(signature.scope.helper, random, reproducible);
  const std::string body =
      draw_body(loop, {random, names, signature.scope, reproducible}, random, names);
  const std::string function =
      fmt::format("{}({}_{}, ({}), {{\n{}}});\n", either(loop.macro, "SCFREE_FUNCTION"),
                  either("lanes", "plain"), seed, signature.declarations(), body);
  return fmt::format(
      function_template, fmt::arg("seed", seed), fmt::arg("real", random.pick({"float", "double"})),
      fmt::arg("reproducible", reproducible), fmt::arg("helper", render(helper, Twin::lanes)),
      fmt::arg("lanes", render(function, Twin::lanes)),
      fmt::arg("plain", render(function, Twin::plain)),
      fmt::arg("lanes_call", render(loop.call, Twin::lanes)),
      fmt::arg("plain_call", render(loop.call, Twin::plain)));
}

void write_functions(unsigned first_seed, unsigned count, const std::string& path) {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path);
  file << "#include \"random_function.hpp\"\n\nnamespace scfree::test {\n";
  std::string list;
  for (unsigned seed = first_seed; seed != first_seed + count; ++seed) {
    file << draw_function(seed);
    list += fmt::format("seed_{}::twins, ", seed);
  }
  file << fmt::format("\nconst std::vector<RandomFunction> random_functions{{{}}};\n\n}}\n", list);
  file.close();
}

}  // namespace
}  // namespace scfree::generator

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::invalid_argument("usage: random_functions_generator SEED COUNT FILE");
    scfree::generator::write_functions(std::stoul(argv[1]), std::stoul(argv[2]), argv[3]);
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return 1;
  }
}
