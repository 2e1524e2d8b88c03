#include <algorithm>
#include <utility>

#include "io/graph/graph_formats.hpp"
#include "io/table/table_messages.hpp"

namespace scfree::io {

VertexList read_vertex_list(const TextFile& text, char edge_separator, VertexKeys& keys,
                            const GraphOptions& options, std::vector<std::string>& notes) {
  const TextOptions text_options{.has_comments = options.text.has_comments};
  VertexList list{read_list_layout(LineScanner(text), ListOf::vertices, text_options), {}};
  ListLayout& top = list.top;
  if (top.header.size() == 1 && vertex_column(top.header) < 0) {
    notes.push_back(text.file.message(top.header_line, read_as_header));
  }
  // A name alone on its line needs no quotes for its blanks.
  if (keys.are_names() && top.header.size() < 2) {
    top.dialect.separator = edge_separator == ' ' ? no_separator : edge_separator;
  }
  const int column = has_unnamed_first(top.header) ? 1 : 0;

  const auto read = [&](LineScanner& lines, EdgeRows& rows) {
    for (Fields fields; lines.next_line();) {
      if (split_row(lines, top.dialect, fields)) {
        rows.other_vertices.push_back(keys.key(field_at(fields, column), lines));
      } else if (keys.are_names()) {
        check_comment(lines, top.dialect, std::max<std::size_t>(top.header.size(), 1),
                      text_options);
      }
    }
  };
  for (const EdgeRows& piece :
       read_pieces(top.body, keys.are_names() ? 1 : options.threads, read)) {
    list.keys.insert(list.keys.end(), piece.other_vertices.begin(), piece.other_vertices.end());
  }
  if (list.keys.empty()) text.file.fail("the file names no vertices; check that it is complete");
  keys.restrict_to(list.keys, text.file.name());
  return list;
}

}  // namespace scfree::io
