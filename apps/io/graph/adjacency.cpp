// Text with a row for each vertex: its neighbours, or a row of the adjacency matrix.
#include <algorithm>
#include <set>

#include "io/graph/edge_weights.hpp"
#include "io/graph/graph_formats.hpp"
#include "io/table/table_messages.hpp"
#include "io/text/cell.hpp"

namespace scfree::io {
namespace {

/// Whether a square matrix has names above its columns, and before its rows.
struct MatrixShape {
  std::size_t size = 0;
  bool has_header = false;
  bool has_labels = false;
};

/// `top` has taken no header, so that the counts of rows and fields can decide.
MatrixShape matrix_shape(const ListLayout& top) {
  std::size_t rows = 0;
  std::size_t width = 0;
  Fields fields;
  for (LineScanner lines = top.body.ahead(); lines.next_line();) {
    if (!split_row(lines, top.dialect, fields)) continue;
    ++rows;
    width = fields.size();
  }
  if (rows == 0) return {};
  const ListRow& first = top.sample.front();
  if (!has_unnamed_first(first)) {
    if (rows == width + 1) return {width, true, false};
    if (rows + 1 == width) return {rows, false, true};
  }
  if (rows != width) {
    top.file().fail(
        fmt::format("{} of {} make no square matrix; give each vertex a row and a column, or "
                    "pass --skip or --separator",
                    count_of(rows, "row"), count_of(width, "field")));
  }
  const bool has_corner = first.size() < width || !is_number(classify(first.front()));
  return {has_corner ? rows - 1 : rows, has_corner, has_corner};
}

WeightReader cell_reader(const ListLayout& top, const MatrixShape& shape,
                         const TextOptions& options) {
  Fields cells;
  for (std::size_t row = shape.has_header ? 1 : 0; row < top.sample.size(); ++row) {
    const ListRow& fields = top.sample[row];
    if (!fields.empty())
      cells.insert(cells.end(), fields.begin() + (shape.has_labels ? 1 : 0), fields.end());
  }
  return {options.decimal_mark, cells, top.dialect.separator};
}

/// The keys of a matrix's columns: by its header, or else its rows' labels, or else from 1.
std::vector<std::uint64_t> column_keys(const ListLayout& top, const MatrixShape& shape,
                                       VertexKeys& keys) {
  std::vector<std::uint64_t> columns;
  Fields fields;
  for (LineScanner lines = top.body.ahead(); columns.size() < shape.size && lines.next_line();) {
    if (!split_row(lines, top.dialect, fields)) continue;
    if (!shape.has_header) {
      const std::string number = std::to_string(columns.size() + 1);
      columns.push_back(keys.key(shape.has_labels ? fields.front() : number, lines));
      continue;
    }
    if (fields.size() < shape.size || fields.size() > shape.size + (shape.has_labels ? 1 : 0)) {
      lines.fail("the header has {} for {}; correct it", count_of(fields.size(), "name"),
                 count_of(shape.size, "column"));
    }
    for (const std::string_view name : std::span(fields).last(shape.size)) {
      columns.push_back(keys.key(name, lines));
    }
  }
  if (std::set(columns.begin(), columns.end()).size() < columns.size()) {
    top.file().fail("two of the matrix's vertices have the same name; rename one");
  }
  return columns;
}

}  // namespace

EdgePieces read_adjacency_list(const ListLayout& top, VertexKeys& keys,
                               const GraphOptions& options) {
  // NetworkX starts with "#" and its command line, above the time.
  const bool is_networkx = top.comments.size() > 1 && top.comments[1].starts_with("# GMT ");
  const auto read = [&](LineScanner& lines, EdgeRows& rows) {
    for (Fields fields; lines.next_line();) {
      if (!split_row(lines, top.dialect, fields)) {
        const bool is_banner = is_networkx && lines.rest() == top.comments.front();
        if (keys.are_names() && !is_banner)
          check_comment(lines, top.dialect, std::nullopt, options.text);
        continue;
      }
      const std::uint64_t from = keys.key(fields.front(), lines);
      if (fields.size() == 1) rows.other_vertices.push_back(from);
      for (const std::string_view field : std::span(fields).subspan(1)) {
        rows.add(from, keys.key(field, lines));
      }
    }
    if (options.weighted == true) rows.weights.assign(rows.rows, 1);
  };
  return read_pieces(top.body, keys.are_names() ? 1 : options.threads, read);
}

EdgePieces read_adjacency_matrix(const ListLayout& top, VertexKeys& keys,
                                 const GraphOptions& options, std::vector<std::string>& notes) {
  const MatrixShape shape = matrix_shape(top);
  const WeightReader cells = cell_reader(top, shape, options.text);
  EdgePieces pieces(1);
  EdgeRows& edges = pieces.front();
  edges.other_vertices = column_keys(top, shape, keys);
  const std::vector<std::uint64_t>& columns = edges.other_vertices;
  std::set unseen(columns.begin(), columns.end());
  const std::size_t width = shape.size + (shape.has_labels ? 1 : 0);
  ValueRange values;
  Fields fields;
  std::int64_t row = shape.has_header ? -1 : 0;
  for (LineScanner lines = top.body.ahead(); lines.next_line();) {
    if (!split_row(lines, top.dialect, fields) || row++ < 0) continue;
    if (fields.size() != width) {
      lines.fail("this row has {}, but the last has {}; correct it",
                 count_of(fields.size(), "field"), width);
    }
    const std::uint64_t from =
        shape.has_labels ? keys.key(fields.front(), lines) : columns[row - 1];
    if (unseen.erase(from) == 0) {
      lines.fail("the row {} has no column of its own; give rows and columns the same names",
                 quote(fields.front()));
    }
    for (std::size_t column = 0; column < shape.size; ++column) {
      const std::string_view cell = fields[width - shape.size + column];
      const double value =
          options.weighted == true ? cells.weight(cell, lines) : cells.value(cell, lines);
      if (value == 0) continue;
      edges.add(from, columns[column]);
      values.add(value);
      if (options.weighted == true) edges.weights.push_back(value);
    }
  }
  if (!options.weighted) check_unused_values(values, top.file(), notes);
  return pieces;
}

}  // namespace scfree::io
