#include "io/text/cell_checks.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "io/table/column_list.hpp"
#include "io/table/table_messages.hpp"

namespace scfree::io {
namespace {

const trait::Mark& other_than(const trait::Mark& mark) {
  return mark.symbol == '.' ? trait::comma : trait::point;
}

/// The traits that prove `mark` to be the decimal one.
Traits proof_of(const trait::Mark& mark) { return mark.decimal | other_than(mark).thousands; }

}  // namespace

void CellChecks::check_numbers(std::span<const std::size_t> columns, bool may_be_absent) const {
  const Traits faults = trait::word | trait::unreadable | (may_be_absent ? 0 : trait::absent);
  if ((traits_in(columns) & faults) == 0) {
    for (const std::size_t column : columns) check_one_unit(column);
    return;
  }
  const bool has_flags = use_ == TextUse::table;
  const std::string_view fill = has_flags ? missing_advice : "fill it in";
  const std::string_view pick =
      has_flags ? ", or leave the column out with --exclude or --columns" : "";
  const FoundCell cell = first_with(columns, faults);
  const Traits traits = traits_of(cell.text);
  if (traits == trait::empty) fail(cell, fmt::format("; {}", fill));
  if (traits == trait::missing) fail(cell, fmt::format(", which is not a finite number; {}", fill));
  if (!text_.decodes(cell.text))
    fail(cell, fmt::format(", which is not a number; {}{}", encoding_advice, pick));
  if ((traits & trait::unreadable) != 0)
    fail(cell, fmt::format("; write numbers with no unit and any minus in front{}", pick));
  fail(cell, fmt::format(", which is not a number; correct it{}", pick));
}

void CellChecks::check_one_unit(std::size_t column) const {
  const Traits units = statistics_.columns[column].traits & trait::any_unit;
  if (std::popcount(units) <= 1) return;
  const FoundCell first = first_with({&column, 1}, units);
  fail_unlike(first, first_with({&column, 1}, units & ~traits_of(first.text)),
              "write the whole column in one way");
}

char CellChecks::decimal_mark(std::span<const std::size_t> columns, std::optional<char> given,
                              std::vector<std::string>& notes) const {
  const Traits all = traits_in(columns);
  if (given) {
    const Traits contrary = proof_of(*given == '.' ? trait::comma : trait::point);
    if ((all & contrary) == 0) return *given;
    fail(first_with(columns, contrary), fmt::format(", which does not suit --decimal {}", *given));
  }
  const bool proves_point = (all & proof_of(trait::point)) != 0;
  const bool proves_comma = (all & proof_of(trait::comma)) != 0;
  if (proves_point && proves_comma) {
    fail_unlike(first_with(columns, proof_of(trait::point)),
                first_with(columns, proof_of(trait::comma)), "use one decimal mark");
  }
  const bool is_proven = proves_point || proves_comma;
  // Semicolons separate where the comma is the decimal mark.
  const bool is_comma = is_proven ? proves_comma : layout_.dialect.separator == ';';
  const trait::Mark& mark = is_comma ? trait::comma : trait::point;
  const trait::Mark& other = other_than(mark);
  if (!is_proven && (all & other.doubtful) != 0) fail_in_doubt(columns, other);

  std::vector<std::size_t> grouped;
  for (const std::size_t column : columns) {
    check_certain(column, mark, is_proven);
    if ((statistics_.columns[column].traits & other.doubtful) != 0) grouped.push_back(column);
  }
  if (!grouped.empty()) {
    notes.push_back(
        text_.file.message(fmt::format("read \"{}\" as a thousands separator in {}", other.symbol,
                                       abridged(grouped.size(), [&](std::size_t i) {
                                         return layout_.columns.describe(grouped[i]);
                                       }))));
  }
  return mark.symbol;
}

/// No format that groups digits writes 1,234 beside 1.5 or 1234, and none that writes decimals
/// has 1.200 beside 850.
void CellChecks::check_certain(std::size_t column, const trait::Mark& mark, bool is_proven) const {
  const auto has = [&](Traits any) { return (statistics_.columns[column].traits & any) != 0; };
  const trait::Mark& other = other_than(mark);
  if (has(other.doubtful) && !has(other.thousands) &&
      has(mark.decimal | mark.doubtful | trait::long_whole))
    fail_in_doubt({&column, 1}, other);
  const bool commas_separate = layout_.dialect.separator == ',' && layout_.columns.count > 1;
  if (!is_proven && !commas_separate && has(trait::round) && has(trait::whole) &&
      !has(trait::long_whole))
    fail_in_doubt({&column, 1}, mark);
}

void CellChecks::check_ids(std::size_t column) const {
  if ((statistics_.columns[column].traits & trait::beyond_ascii) == 0) return;
  const auto is_damaged = [&](std::string_view cell) { return !text_.decodes(cell); };
  if (const std::optional<FoundCell> cell = find({&column, 1}, is_damaged))
    fail(*cell, fmt::format(", an id that does not decode; {}", encoding_advice));
}

Traits CellChecks::traits_in(std::span<const std::size_t> columns) const {
  Traits all = 0;
  for (const std::size_t column : columns) all |= statistics_.columns[column].traits;
  return all;
}

std::optional<CellChecks::FoundCell> CellChecks::find(
    std::span<const std::size_t> columns,
    const std::function<bool(std::string_view)>& is_wanted) const {
  RecordReader reader(text_.file, layout_.dialect, layout_.body);
  while (reader.next_row() && reader.cells().size() >= layout_.columns.count) {
    for (const std::size_t column : columns) {
      const std::string_view cell = reader.cells()[column];
      if (is_wanted(cell)) return FoundCell{reader.position().line, column, std::string(cell)};
    }
  }
  return std::nullopt;
}

CellChecks::FoundCell CellChecks::first_with(std::span<const std::size_t> columns,
                                             Traits any) const {
  std::vector<std::size_t> suspects(columns.begin(), columns.end());
  std::erase_if(suspects, [&](std::size_t column) {
    return (statistics_.columns[column].traits & any) == 0;
  });
  std::optional<FoundCell> cell =
      find(suspects, [&](std::string_view text) { return (traits_of(text) & any) != 0; });
  if (!cell) text_.file.fail(file_changed);
  return *std::move(cell);
}

void CellChecks::fail_in_doubt(std::span<const std::size_t> columns,
                               const trait::Mark& mark) const {
  fail(first_with(columns, mark.doubtful),
       fmt::format(", whose {} may mark decimals or thousands; pass --decimal {} for decimals, or "
                   "--decimal {} for thousands",
                   mark.symbol == '.' ? "point" : "comma", mark.symbol, other_than(mark).symbol));
}

void CellChecks::fail_unlike(const FoundCell& one, const FoundCell& other,
                             std::string_view advice) const {
  const auto [earlier, later] = std::ranges::minmax(one, other, {}, &FoundCell::line);
  fail(later, fmt::format(", but line {} has {}; {}", earlier.line, quote(earlier.text), advice));
}

void CellChecks::fail(const FoundCell& cell, std::string_view rest) const {
  text_.file.fail(cell.line, fmt::format("{} is {}{}", layout_.columns.describe(cell.column),
                                         cell.text.empty() ? "empty" : quote(cell.text), rest));
}

}  // namespace scfree::io
