#include "io/graph/edge_columns.hpp"

#include <algorithm>
#include <set>

#include "io/graph/edge_weights.hpp"
#include "io/text/cell.hpp"

namespace scfree::io {
namespace {

/// Whether `column` is 0, 1, 2 … or 1, 2, 3 …
bool counts_rows(const Fields& column) {
  const int first = column.front() == "0" ? 0 : 1;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column[row] != std::to_string(first + row)) return false;
  }
  return true;
}

bool are_distinct(const Fields& column) {
  return std::set(column.begin(), column.end()).size() == column.size();
}

class ColumnChooser {
 public:
  ColumnChooser(const ListLayout& top, const GraphMetadata& claims, const GraphOptions& options,
                std::vector<std::string>& notes)
      : top_(top), claims_(claims), options_(options), notes_(notes), names_(top.header) {}

  EdgeColumns choose() {
    if (top_.sample.empty()) return {};
    for (const ListRow& row : top_.sample) widest_ = std::max(widest_, row.size());
    align_names();
    columns_.width =
        std::max(names_.empty() ? top_.sample.front().size() : names_.size(), std::size_t{2});
    choose_ends();
    choose_weights();
    choose_direction();
    return columns_;
  }

 private:
  /// Makes `names_` one for each column, or none.
  void align_names() {
    if (names_.empty()) return;
    if (widest_ == names_.size() + 1 && has_row_names()) names_.emplace(names_.begin());
    // Names of several words, as in "from node to node", say nothing of the columns.
    if (top_.dialect.separator == ' ' && names_.size() > widest_) names_.clear();
    if (widest_ > names_.size() && top_.sample.front().size() == widest_ && !names_.empty() &&
        weight_column(names_) < 0) {
      names_.resize(widest_);
    }
  }

  /// R's write.table gives its first column no name at all, and by default quotes it.
  bool has_row_names() const {
    const Fields first = sampled_column(top_, 0);
    if (top_.sample.front().size() != widest_ || !are_distinct(first)) return false;
    if (trim(top_.first_row).starts_with('"') || options_.text.has_header) return true;
    if (!options_.columns.empty() || !std::ranges::all_of(first, is_plain_number)) return false;
    top_.file().fail(
        top_.header_line,
        fmt::format("the header has {} names for {} columns; pass --header yes if the first column "
                    "holds row names, as R writes them, or --skip {} if it does not",
                    names_.size(), widest_, top_.header_line));
  }

  int column_called(const std::string& name, bool by_name) const {
    if (by_name) return static_cast<int>(std::ranges::find(names_, name) - names_.begin());
    const std::int64_t place = to_integer(name).value_or(0);
    if (place >= 1 && place <= std::max(std::ssize(names_), static_cast<std::ptrdiff_t>(widest_))) {
      return static_cast<int>(place - 1);
    }
    top_.file().fail(
        fmt::format("there is no column {}; give --columns all as names in the header, or all as "
                    "positions from 1 to {}",
                    quote(name), widest_));
  }

  void take_given_columns() {
    const std::vector<std::string>& given = options_.columns;
    const bool by_name = std::ranges::all_of(
        given, [&](const std::string& name) { return std::ranges::count(names_, name) > 0; });
    if (!by_name) {
      // Blames a name that is unknown before one that is merely no position.
      for (const std::string& name : given) {
        if (std::ranges::count(names_, name) == 0) column_called(name, false);
      }
    }
    columns_.from = column_called(given[0], by_name);
    columns_.to = column_called(given[1], by_name);
    if (given.size() > 2) columns_.weight = column_called(given[2], by_name);
  }

  void check_one_column_for(int (*end_column)(const ListRow&)) const {
    const int first = end_column(names_);
    const ListRow later(names_.begin() + first + 1, names_.end());
    if (const int second = end_column(later);
        second >= 0 && end_column({later[second], names_[first]}) == 0) {
      top_.file().fail(
          top_.header_line,
          fmt::format(
              "{} and {} could each be that end of the edges; pick the two ends with --columns",
              quote(names_[first]), quote(later[second])));
    }
  }

  void choose_ends() {
    columns_.weight = weight_column(names_);
    if (!options_.columns.empty()) return take_given_columns();
    if (names_both_ends(names_)) {
      check_one_column_for(source_column);
      check_one_column_for(target_column);
      columns_.from = source_column(names_);
      columns_.to = target_column(names_);
      return;
    }
    const auto skipping_weight = [&](int column) { return column + (column == columns_.weight); };
    columns_.from = skipping_weight(has_unnamed_first(names_) ? 1 : 0);
    columns_.to = skipping_weight(columns_.from + 1);
    const int others =
        static_cast<int>(widest_) - columns_.to - 1 - (columns_.weight > columns_.to);
    if (others <= 0) return;
    check_first_is_no_index();
    if (names_.empty() || std::ssize(names_) <= columns_.to) return;
    notes_.push_back(top_.file().message(
        fmt::format("took the edges from the columns {} and {}; to take others, pass --columns",
                    quote(names_[columns_.from]), quote(names_[columns_.to]))));
  }

  /// Row numbers would pass for sources. Without a header, only many rows can show them.
  void check_first_is_no_index() const {
    constexpr std::size_t min_rows = 5;
    if (columns_.from != 0 || claims_.is_konect || options_.weighted || options_.format) return;
    const bool is_named =
        !names_.empty() && find_column({names_[0]}, {"", "index", "edge", "row"}) == 0;
    const Fields first = sampled_column(top_, 0);
    if (is_named ? !are_distinct(first) : first.size() < min_rows || !counts_rows(first)) return;
    top_.file().fail(top_.first_row_line,
                     "the first column seems to number the rows; say which are the ends of the "
                     "edges, as in --columns 2,3 or --columns 1,2");
  }

  void choose_weights() {
    if (options_.weighted == false) {
      columns_.weight = -1;
      return;
    }
    const int next = std::max(columns_.from, columns_.to) + 1;
    const Fields values = sampled_column(top_, next);
    const bool has_next = next < static_cast<int>(widest_);
    if (columns_.weight >= 0) {
      columns_.weighing = Weighing::column;
    } else if (values.front().starts_with('{')) {
      const auto has_weight = [](std::string_view field) {
        return weight_attribute(field).has_value();
      };
      if (options_.weighted || std::ranges::any_of(values, has_weight)) {
        columns_.weighing = Weighing::attribute;
      }
      columns_.weight = next;
    } else if (claims_.has_weights || (has_next && (options_.weighted || claims_.has_repeats))) {
      if (!claims_.has_weights && !claims_.has_repeats && std::ssize(names_) > next + 1) {
        top_.file().fail(
            top_.header_line,
            fmt::format(
                "{} or {} could hold the weights; pick the two ends and the weights with --columns",
                quote(names_[next]), quote(names_[next + 1])));
      }
      columns_.weighing = Weighing::column;
      columns_.weight = next;
    } else if (options_.weighted || claims_.has_repeats) {
      columns_.weighing = Weighing::repeats;
    } else if (has_next && !claims_.is_konect) {
      note_unused(next, values);
    }
  }

  void note_unused(int column, const Fields& values) {
    const bool has_numbers = std::ranges::any_of(
        values, [](std::string_view field) { return looks_numeric(classify(field)); });
    if (!has_numbers && !names_.empty()) return;
    const std::string_view name = field_at(names_, column);
    notes_.push_back(top_.file().message(fmt::format(
        "column {} is not used; {}", name.empty() ? std::to_string(column + 1) : quote(name),
        has_numbers ? "pass --weighted if it holds weights, or else --unweighted"
                    : "pass --columns if it holds an end of the edges")));
  }

  void choose_direction() {
    const int type = find_column(names_, {"type"});
    if (type < 0 || options_.directed) return;
    const auto is_direction = [](std::string_view field) {
      return goes_both_ways(field).has_value();
    };
    if (std::ranges::any_of(sampled_column(top_, type), is_direction)) columns_.direction = type;
  }

  const ListLayout& top_;
  const GraphMetadata& claims_;
  const GraphOptions& options_;
  std::vector<std::string>& notes_;
  ListRow names_;
  std::size_t widest_ = 0;  ///< Of the sampled rows.
  EdgeColumns columns_;
};

}  // namespace

EdgeColumns choose_columns(const ListLayout& top, const GraphMetadata& claims,
                           const GraphOptions& options, std::vector<std::string>& notes) {
  return ColumnChooser(top, claims, options, notes).choose();
}

Fields sampled_column(const ListLayout& top, int column) {
  Fields fields;
  for (const ListRow& row : top.sample) fields.push_back(field_at(row, column));
  return fields;
}

std::optional<bool> goes_both_ways(std::string_view direction) {
  const std::string word = lower_case(direction);
  if (word == "undirected" || word == "mutual") return true;
  return word == "directed" ? std::optional(false) : std::nullopt;
}

}  // namespace scfree::io
