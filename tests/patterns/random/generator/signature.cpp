#include "signature.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "text.hpp"

namespace scfree::generator {
namespace {

Axis axis(int count, std::string_view query, const std::string& name) {
  return {count, fmt::format("{}({})", query, name)};
}

}  // namespace

std::string ArrayParameter::declaration() const {
  return fmt::format("{}<{}> {}", role, spelling, name);
}

std::string ArrayParameter::shape() const {
  return fmt::format(R"({{"{}", {}, {}{}}})", name, rows, columns,
                     role == "Out" ? ", Contents::stale" : "");
}

Stored Signature::one_of(Types types) {
  const Type type = random_.pick(types);
  return {random_.pick(spellings(type)), type};
}

Stored Signature::narrow() { return {random_.pick(narrow_spellings), Type::i32}; }

Stored Signature::any_integer() { return random_.one_in(3) ? narrow() : one_of(integer_types); }

void Signature::add(const std::string& declaration, const std::string& argument) {
  declarations_.push_back(declaration);
  arguments_.push_back(argument);
}

void Signature::add(const std::string& declaration, const std::string& argument,
                    const Symbol& symbol) {
  add(declaration, argument);
  scope.symbols.push_back(symbol);
  scope.parameters.push_back(symbol.name);
}

void Signature::add_to_plain_twin(const std::string& declaration, const std::string& argument) {
  declarations_.back() += either("", ", " + declaration);
  arguments_.back() += either("", ", " + argument);
}

void Signature::add_row(std::string_view role, Stored stored, const Passing& passing, int ends) {
  // Lanes have one loop for inputs of up to four columns, and another for wider ones.
  add_row_of(random_.one_in(8) ? 7 : 1 + random_.below(4), role, stored, passing, ends);
}

void Signature::add_row_of(int columns, std::string_view role, Stored stored,
                           const Passing& passing, int ends) {
  const ArrayParameter row{role, stored.spelling, fresh_name(), passing.rows, columns};
  Symbol symbol{.name = row.name, .type = stored.type, .writable = role != "In" && role != "Ends"};
  if (ends > 0) symbol.axes.push_back({ends, std::to_string(ends)});
  symbol.axes.push_back(axis(columns, "columns", row.name));
  add(row.declaration(), passing.argument(row), symbol);
}

void Signature::add_inputs(const Passing& passing) {
  add_row("In", {"real", Type::real}, passing);
  for (Types types : {floating_types, signed_types, unsigned_types})
    add_row("In", one_of(types), passing);
}

void Signature::add_tables(const std::function<std::string(const ArrayParameter&)>& argument) {
  for (const Stored stored : {any_integer(), one_of(floating_types)}) {
    const ArrayParameter table{"Table", stored.spelling, fresh_name(), random_.pick({1, 7, 41}),
                               random_.pick({1, 3, 5})};
    add(table.declaration(), argument(table),
        {.name = table.name,
         .type = stored.type,
         .kind = Symbol::Kind::table,
         .axes = {axis(table.rows, "rows", table.name),
                  axis(table.columns, "columns", table.name)}});
  }
}

void Signature::add_values() {
  for (const Stored stored : {any_integer(), one_of(floating_types)}) {
    const std::string name = fresh_name();
    add(fmt::format("{} {}", stored.spelling, name),
        fmt::format("({}){}", stored.spelling, random_.pick(literals(stored.type))),
        {.name = name, .type = stored.type, .uniform = true});
  }
}

void Signature::add_reductions() {
  add_reduction("Sum", "sums", one_of(all_types));
  const Stored extreme = one_of(all_types);
  random_.one_in(2) ? add_reduction("Min", "minima", extreme)
                    : add_reduction("Max", "maxima", extreme);
}

void Signature::add_reduction(std::string_view operation, std::string_view maker, Stored stored) {
  // A device keeps totals in registers, in local memory or in global memory, by their number.
  const ArrayParameter totals{operation, stored.spelling, fresh_name(),
                              random_.pick({1, 5, 301, 4099}), 1};
  add(totals.declaration(), fmt::format("data.{}<{}>({})", maker, stored.spelling, totals.shape()),
      {.name = totals.name,
       .type = stored.type,
       .kind = operation == "Sum" ? Symbol::Kind::sum : Symbol::Kind::extreme,
       .axes = {axis(totals.rows, "keys", totals.name)}});
}

std::string Signature::declarations() const {
  return fmt::format("{}", fmt::join(declarations_, ", "));
}

std::string Signature::arguments() const { return fmt::format("{}", fmt::join(arguments_, ",\n")); }

}  // namespace scfree::generator
