#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "io/graph/edge_weights.hpp"
#include "io/graph/graph_formats.hpp"
#include "io/text/totals_row.hpp"

namespace scfree::io {
namespace {

using Edge = std::array<std::uint64_t, 2>;

/// Reads an id in plain digits, and returns its end, or null.
const char* read_plain_id(const char* begin, const char* end, std::uint64_t& id) {
  const auto [stop, error] = std::from_chars(begin, end, id);
  return error != std::errc() || (*begin == '0' && stop != begin + 1) ? nullptr : stop;
}

/// The usual line, read in one pass: two ids with one separator between them. If `may_go_on`, that
/// separator and anything else may follow.
std::optional<Edge> plain_edge(std::string_view line, std::optional<char> given, bool may_go_on) {
  const char* const end = line.data() + line.size();
  Edge edge{};
  const char* const separator = read_plain_id(line.data(), end, edge[0]);
  if (separator == nullptr || separator == end) return std::nullopt;
  if (given ? *separator != *given : !is_blank(*separator) && !is_punctuation(*separator)) {
    return std::nullopt;
  }
  const char* const stop = read_plain_id(separator + 1, end, edge[1]);
  if (stop == end || (stop != nullptr && may_go_on && *stop == *separator)) return edge;
  return std::nullopt;
}

/// A stray separator moves names and weights, and in a list of pairs it starts a column.
bool needs_width(const ListLayout& top, const EdgeColumns& columns, const VertexKeys& keys,
                 const GraphOptions& options) {
  if (options.format == ListFormat::edges) return false;
  if (keys.are_names() || columns.weighing == Weighing::column) return true;
  const auto is_pair = [](const ListRow& row) { return row.size() <= 2; };
  return options.weighted != false && columns.width == 2 &&
         std::ranges::all_of(top.sample, is_pair);
}

class EdgeListReader {
 public:
  EdgeListReader(const ListLayout& top, const EdgeColumns& columns, VertexKeys& keys,
                 const GraphOptions& options)
      : dialect_(top.dialect),
        columns_(columns),
        keys_(keys),
        options_(options),
        weights_(
            options.text.decimal_mark,
            columns.weighing == Weighing::column ? sampled_column(top, columns.weight) : Fields(),
            top.dialect.separator),
        reads_two_ids_(!keys.are_names() && columns.from <= 1 && columns.to == columns.from + 1 &&
                       columns.weighing == Weighing::none && columns.direction < 0),
        checks_width_(needs_width(top, columns, keys, options)) {}

  void read(LineScanner& lines, EdgeRows& rows) const {
    Fields fields;
    while (lines.next_line()) {
      const std::optional<Edge> edge = quick_edge(lines);
      if (edge) {
        for (const std::uint64_t id : *edge) keys_.check_listed(id, lines);
        rows.add((*edge)[0], (*edge)[1]);
      } else if (split(lines, fields)) {
        if (keys_.are_names()) check_names(fields, lines);
        read_row(fields, lines, rows);
      } else if (keys_.are_names()) {
        check_comment(lines, dialect_, columns_.width, options_.text);
      }
    }
  }

 private:
  std::optional<Edge> quick_edge(const LineScanner& line) const {
    // Attributes with no weight in the sample may have one further down.
    if (!reads_two_ids_ || columns_.weight >= 0) return std::nullopt;
    if (columns_.from == 0) return plain_edge(line.rest(), options_.text.separator, !checks_width_);
    std::uint64_t row_number = 0;
    const char* const end = line.line().data() + line.line().size();
    const char* const stop = read_plain_id(line.line().data(), end, row_number);
    if (stop == nullptr || stop == end || *stop != dialect_.separator) return std::nullopt;
    return plain_edge({stop + 1, end}, dialect_.separator, !checks_width_);
  }

  /// A line that starts with two ids may have a separator of its own.
  bool split(const LineScanner& line, Fields& fields) const {
    if (!split_row(line, dialect_, fields)) return false;
    if (!reads_two_ids_ || columns_.from > 0 || options_.text.separator) return true;
    const auto is_uncut = [](std::string_view field) {
      return field.empty() || std::ranges::any_of(field, [](char letter) {
               return is_blank(letter) || is_punctuation(letter);
             });
    };
    if (!is_uncut(fields[0]) && !is_uncut(field_at(fields, 1))) return true;
    return split_row(line, {separator_of(line.line()), dialect_.has_comments}, fields);
  }

  /// Among ids, neither could be a name.
  void check_names(const Fields& fields, const LineScanner& line) const {
    if (!options_.text.footer_lines && is_totals_label(fields.front()) &&
        is_numeral(field_at(fields, 1)) && !line.ahead().next_line())
      line.fail("{}", totals_doubt(fields.front()));
    if (options_.text.has_comments || line.line().find_first_of("#%") == std::string_view::npos)
      return;
    Fields whole;
    split_fields(line.line(), {dialect_.separator, false}, whole);
    for (const int end : {columns_.from, columns_.to}) {
      if (field_at(whole, end) != field_at(fields, end))
        line.fail("{} could be a name, or end in a comment; pass --comments yes or --comments no",
                  quote(field_at(whole, end)));
    }
  }

  void read_row(const Fields& fields, const LineScanner& line, EdgeRows& rows) const {
    const std::uint64_t from = keys_.key(field_at(fields, columns_.from), line);
    const std::uint64_t to = keys_.key(field_at(fields, columns_.to), line);
    if (checks_width_ && fields.size() > columns_.width) {
      line.fail(
          "{} has {} fields, but the list starts with {}; quote any name that holds the separator, "
          "or pass --separator, --format adjacency-list, or --format edges to leave out the rest",
          quote(line.rest()), fields.size(), columns_.width);
    }
    const std::optional<double> weight = weight_of(fields, line);
    rows.add(from, to);
    if (weight) rows.weights.push_back(*weight);
    if (is_mutual(fields, line) && from != to) {
      rows.ends.insert(rows.ends.end(), {to, from});
      if (weight) rows.weights.push_back(*weight);
    }
  }

  std::optional<double> weight_of(const Fields& fields, const LineScanner& line) const {
    if (columns_.weighing == Weighing::repeats) return 1;
    if (columns_.weight < 0) return std::nullopt;
    const std::string_view field = field_at(fields, columns_.weight);
    if (columns_.weighing == Weighing::column) return weights_.weight(field, line);
    const std::optional<std::string_view> attribute = weight_attribute(field);
    if (columns_.weighing == Weighing::attribute)
      return attribute ? weights_.weight(*attribute, line) : 1;
    if (attribute)
      line.fail("this is the first edge with a weight; pass --weighted or --unweighted");
    return std::nullopt;
  }

  bool is_mutual(const Fields& fields, const LineScanner& line) const {
    if (columns_.direction < 0) return false;
    const std::string_view field = field_at(fields, columns_.direction);
    if (const std::optional<bool> both_ways = goes_both_ways(field)) return *both_ways;
    line.fail(
        "the type {} is neither Directed nor Undirected; correct it, or pass --directed or "
        "--undirected",
        quote(field));
  }

  ListDialect dialect_;
  const EdgeColumns& columns_;
  VertexKeys& keys_;
  const GraphOptions& options_;
  WeightReader weights_;
  bool reads_two_ids_;  ///< And nothing else: first in a line, or after its number.
  bool checks_width_;
};

}  // namespace

EdgePieces read_edge_list(const ListLayout& top, const EdgeColumns& columns, VertexKeys& keys,
                          const GraphOptions& options) {
  const EdgeListReader reader(top, columns, keys, options);
  return read_pieces(top.body, keys.are_names() ? 1 : options.threads,
                     [&](LineScanner& lines, EdgeRows& rows) { reader.read(lines, rows); });
}

}  // namespace scfree::io
