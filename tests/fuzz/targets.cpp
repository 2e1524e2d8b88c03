#include "targets.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <scfree/error.hpp>
#include <scfree/options.hpp>

#include "hdf5_recipe.hpp"
#include "io/atoms/particles.hpp"
#include "io/file/unicode.hpp"
#include "io/graph/graph.hpp"
#include "io/grid/basic_grid.hpp"
#include "io/grid/generated_grid.hpp"
#include "io/mesh/mesh_reader.hpp"
#include "io/table/generated_table.hpp"
#include "io/table/table_reader.hpp"
#include "io/text/cell.hpp"
#include "model/model_file.hpp"

#if __has_include("translation.hpp")
#define SCFREE_HAS_TRANSLATOR
#include "ir/refusal.hpp"
#include "translation.hpp"
#endif

namespace scfree::fuzz {
namespace {

void require(bool holds, int line = __builtin_LINE()) {
  if (!holds) throw std::logic_error(fmt::format("the check at {}:{} fails", __FILE__, line));
}

/// A regular file that never reaches a disk.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) : descriptor_(::memfd_create("input", 0)) {
    if (descriptor_ < 0 || ::write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes)) {
      throw std::system_error(errno, std::generic_category(), "cannot make a file in memory");
    }
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { ::close(descriptor_); }

  std::filesystem::path path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_;
};

/// The first line of `text`, and all that follows it.
std::pair<std::string, std::string_view> split_line(std::string_view text) {
  const std::size_t end = std::min(text.find('\n'), text.size());
  return {std::string(text.substr(0, end)), text.substr(std::min(end + 1, text.size()))};
}

bool are_finite(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

bool are_indices(const std::vector<int>& indices, std::int64_t count) {
  return std::ranges::all_of(indices, [&](int index) { return index >= 0 && index < count; });
}

/// Checks that `reader` has finite values, and the same ones when it starts half way. It counts
/// its places in `runs` of `width` values.
template <class Reader>
void check_values(const Reader& reader, std::int64_t runs, std::int64_t width) {
  require(runs > 0 && width > 0);
  std::vector<double> values(runs * width);
  reader.read(0, std::span(values));
  require(are_finite(values));
  const std::int64_t first = runs / 2;
  std::vector<double> tail((runs - first) * width);
  reader.read(first, std::span(tail));
  require(std::equal(tail.begin(), tail.end(), values.begin() + first * width));
  std::vector<float> narrow(values.size());
  reader.read(0, std::span(narrow));
}

void check_table(std::string_view bytes, const io::TableOptions& options) {
  const auto table = io::open_table(MemoryFile(bytes).path(), options);
  const std::int64_t columns = std::ssize(table->column_names());
  constexpr std::int64_t max_checked = 1 << 20;  // A compressed input may hold many more.
  if (table->input_rows() * columns > max_checked) return;
  std::vector<io::InputRow> listed(table->input_rows());
  table->list_rows(0, listed);
  require(std::ranges::count(listed, false, &io::InputRow::is_dropped) == table->rows());
  check_values(*table, table->rows(), columns);
}

void check_grid(const io::GridReader& grid) { check_values(grid, io::cells_in(grid.extents()), 1); }

void table(std::string_view bytes) { check_table(bytes, {}); }
void table_dropping(std::string_view bytes) { check_table(bytes, {"", "", true}); }

/// Each of the first bytes picks the value of a flag.
void table_with_flags(std::string_view bytes) {
  const auto pick = [&]<class T>(std::initializer_list<T> values) {
    const std::size_t choice = bytes.empty() ? 0 : static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(std::min<std::size_t>(bytes.size(), 1));
    return values.begin()[choice % values.size()];
  };
  using Truth = std::optional<bool>;
  using Symbol = std::optional<char>;
  const io::TableOptions options{
      .drop_missing = pick({false, true}),
      .id = pick({"", "1"}),
      .text = {
          pick({"", "shift_jis", "utf-16le", "latin1"}), pick({Truth{}, Truth{true}, Truth{false}}),
          pick({0, 1, 2}), pick({0, 1, 2}), pick({Symbol{}, Symbol{','}, Symbol{' '}, Symbol{'|'}}),
          pick({Symbol{}, Symbol{'.'}, Symbol{','}}), pick({Truth{}, Truth{true}, Truth{false}})}};
  check_table(bytes, options);
}

void saved_model(std::string_view bytes) {
  const model::Model model = model::load(MemoryFile(bytes).path());
  nlohmann::ordered_json json;
  model::add_to_json(json, model);
  require(json["columns"].size() == model.columns.size() && !model.columns.empty());
}

void grid(std::string_view bytes) { check_grid(*io::open_grid(MemoryFile(bytes).path(), 1)); }
void hotspot(std::string_view bytes) {
  const auto square = io::open_square_grid(MemoryFile(bytes).path(), 1);
  require(square->extents() == std::vector(2, square->extents().front()));
  check_grid(*square);
}

/// The first line is the value of `--raw`.
void raw(std::string_view bytes) {
  const auto [format, file] = split_line(bytes);
  check_table(file, {"", format});
}

/// The first line is the value of `--columns`.
void columns(std::string_view bytes) {
  const auto [list, file] = split_line(bytes);
  check_table(file, {list, ""});
}

/// Gives a value to transparent pixels, which would otherwise end the reading.
void picture(std::string_view bytes) {
  const auto read = io::open_grid(MemoryFile(bytes).path(), 1, {}, {.background = 1});
  // A few bytes may hold more pixels than the fuzzer has memory for as doubles.
  check_values(*read, std::min<std::int64_t>(io::cells_in(read->extents()), 1 << 16), 1);
}

/// The first line is the value of `--dataset`, and the second that of `--id`. These formats
/// compress, so a large table is only opened.
void container(std::string_view bytes) {
  constexpr std::int64_t max_values = 100'000;
  const auto [dataset, rest] = split_line(bytes);
  const auto [id, contents] = split_line(rest);
  const MemoryFile file(contents);
  const auto whole = io::open_table(file.path(), {.dataset = dataset});
  if (whole->rows() > max_values / std::ssize(whole->column_names())) return;

  const auto read =
      io::open_table(file.path(), {.drop_missing = true, .id = id, .dataset = dataset});
  check_values(*read, read->rows(), std::ssize(read->column_names()));
  std::vector<io::InputRow> listed(read->input_rows());
  read->list_rows(0, listed);
  require(read->input_rows() == whole->input_rows());
  require(std::ranges::count(listed, false, &io::InputRow::is_dropped) == read->rows());
}

void hdf5(std::string_view recipe) {
  const std::string file = write_hdf5(recipe);
  try {
    grid(file);
  } catch (const InputError&) {
    container("\n\n" + file);  // Unlike a grid, a table may have gaps.
  }
}

/// Mends the chunks' checksums, at which nearly every change to a PNG would otherwise stop.
void png(std::string_view bytes) {
  std::vector<unsigned char> file(bytes.begin(), bytes.end());
  for (std::size_t at = 8; at + 12 <= file.size();) {
    std::size_t length = 0;
    for (int byte = 0; byte < 4; ++byte) length = length << 8 | file[at++];
    if (length + 8 > file.size() - at) break;
    const uLong sum = crc32(0, &file[at], length + 4);
    at += length + 4;
    for (const int shift : {24, 16, 8, 0}) file[at++] = sum >> shift;
  }
  picture(std::string(file.begin(), file.end()));
}

void check_cells(const io::Cells& cells, const io::CellMesh& mesh) {
  std::int64_t corners = 0;
  for (const io::Shape shape : cells.shapes) corners += io::corner_count(shape);
  require(corners == std::ssize(cells.corners));
  require(are_indices(cells.corners, mesh.point_count()));
}

void mesh(std::string_view bytes) {
  const io::CellMesh read = io::read_mesh(MemoryFile(bytes).path()).mesh;
  require(!read.cells.shapes.empty() && are_finite(read.points));
  check_cells(read.cells, read);
  for (const io::Marker& marker : read.markers) check_cells(marker.faces, read);
}

template <int Frame>
void atoms(std::string_view bytes) {
  const io::Atoms read = io::read_atoms(MemoryFile(bytes).path(), {.frame = Frame});
  require(read.momenta.empty() || read.momenta.size() == read.positions.size());
  require(read.species_types.empty() || read.species_types.size() == read.species_names.size());
  require(read.count() > 0 && read.positions.size() == 3 * read.species.size());
  require(read.velocities.empty() || read.velocities.size() == read.positions.size());
  require(are_finite(read.positions) && are_finite(read.velocities));
  require(are_indices(read.species, std::ssize(read.species_names)));
  if (!read.box) return;
  for (const double side : *read.box) require(side > 0 && std::isfinite(side));
}

void check_graph(const io::Graph& graph) {
  require(graph.vertex_count() > 0 && are_indices(graph.ends, graph.vertex_count()));
  require(std::ranges::adjacent_find(graph.ids, std::greater_equal()) == graph.ids.end());
  require(graph.ids.empty() != graph.names.empty());
  require(std::set(graph.names.begin(), graph.names.end()).size() == graph.names.size());
  for (const std::string& name : graph.names)
    require(!name.empty() && io::valid_utf8(name) == name);
  require(graph.weights.empty() || std::ssize(graph.weights) == graph.edge_count());
  for (const double weight : graph.weights) require(weight >= 0 && std::isfinite(weight));
  const std::vector<int>& ends = graph.ends;
  for (std::size_t at = 2; at < ends.size(); at += 2) {
    require(std::pair(ends[at - 2], ends[at - 1]) < std::pair(ends[at], ends[at + 1]));
  }
}

void graph(std::string_view bytes) { check_graph(io::read_graph(MemoryFile(bytes).path())); }

/// The first line has a letter for each flag.
void flagged_graph(std::string_view bytes) {
  const auto [letters, file] = split_line(bytes);
  const auto has = [line = letters](char letter) { return line.find(letter) != line.npos; };
  io::GraphOptions flags{.bipartite = has('b'), .names = has('n')};
  if (has('w') || has('W')) flags.weighted = has('w');
  if (has('d') || has('D')) flags.directed = has('d');
  if (has('h') || has('H')) flags.text.has_header = has('h');
  if (has('c') || has('C')) flags.text.has_comments = has('c');
  if (has(',')) flags.text.decimal_mark = ',';
  if (has(';')) flags.text.separator = ';';
  if (has('3')) flags.columns = {"2", "1", "3"};
  if (has('e')) flags.format = io::ListFormat::edges;
  if (has('l')) flags.format = io::ListFormat::adjacency_list;
  if (has('m')) flags.format = io::ListFormat::adjacency_matrix;
  check_graph(io::read_graph(MemoryFile(file).path(), flags));
}

void vertex_list(std::string_view bytes) {
  const MemoryFile vertices(bytes);
  check_graph(io::read_graph(MemoryFile("1 2\n").path(), {.vertices = vertices.path()}));
}

/// A number that the C library reads too must have its value.
void number(std::string_view bytes) {
  const std::string cell(bytes);
  const io::CellKind kind = io::classify(cell);
  if (!io::is_number(kind)) throw InputError("this is no number");
  require(std::isfinite(io::parse_number<double>(cell)));
  char* end = nullptr;
  const double value = std::strtod(cell.c_str(), &end);
  if (*end != '\0') return;
  require(io::parse_number<double>(cell) == value);
  require(io::parse_number<float>(cell) == std::strtof(cell.c_str(), nullptr));
}

/// The first line is the option's name.
void options(std::string_view bytes) {
  const auto [name, value] = split_line(bytes);
  Options set;
  set.set(name, value);
  require(set.device_memory.value_or(0) >= 0 && set.host_memory.value_or(0) >= 0);
}

/// The first line is the number of dimensions of a grid, or anything else for a table.
void example_size(std::string_view bytes) {
  const auto [kind, size] = split_line(bytes);
  if (kind == "2" || kind == "3") {
    const auto example = io::generate_grid(io::parse_extents(size, std::stoi(kind)),
                                           {"", [](const io::Place& place) { return place.x; }});
    double last = 0;
    example->read(io::cells_in(example->extents()) - 1, std::span(&last, 1));
  } else {
    const auto example = io::generate_table(size);
    std::vector<double> last(example->column_names().size());
    example->read(example->rows() - 1, std::span(last));
  }
}

#ifdef SCFREE_HAS_TRANSLATOR
/// The parser, and everything after it.
void matlab(std::string_view bytes) {
  try {
    require(translate::translate_matlab({"f.m", std::string(bytes)}).code.ends_with("}\n"));
  } catch (const translate::Refusal& refusal) {
    require(std::string_view(refusal.what()).starts_with("f.m:"));
    throw InputError(refusal.what());
  }
}
#endif

template <void (*parse)(std::string_view)>
bool accepts(std::string_view bytes) {
  try {
    parse(bytes);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

// Readers choose a format by content, so some targets differ only in their seeds.
constexpr Target all_targets[] = {
    {"number", accepts<number>},
    {"table", accepts<table>},
    {"table_dropping", accepts<table_dropping>},
    {"table_with_flags", accepts<table_with_flags>},
    {"packed_table", accepts<table>},
    {"model", accepts<saved_model>},
    {"columns", accepts<columns>},
    {"raw", accepts<raw>},
    {"npy_table", accepts<table_dropping>},
    {"npz", accepts<container>},
    {"hdf5", accepts<hdf5>},
    {"parquet", accepts<container>},
    {"npy_grid", accepts<grid>},
    {"text_grid", accepts<grid>},
    {"hotspot", accepts<hotspot>},
    {"pgm", accepts<grid>},
    {"png", accepts<png>},
    {"jpeg", accepts<grid>},
    {"tiff", accepts<picture>},
    {"su2", accepts<mesh>},
    {"gmsh", accepts<mesh>},
    {"gmsh_binary", accepts<mesh>},
    {"xyz", accepts<atoms<0>>},
    {"xyz_frames", accepts<atoms<io::AtomOptions::last_frame>>},
    {"lammps", accepts<atoms<0>>},
    {"matrix_market", accepts<graph>},
    {"edge_list", accepts<graph>},
    {"flagged_graph", accepts<flagged_graph>},
    {"vertex_list", accepts<vertex_list>},
    {"options", accepts<options>},
    {"example_size", accepts<example_size>},
#ifdef SCFREE_HAS_TRANSLATOR
    {"matlab", accepts<matlab>},
#endif
};

}  // namespace

std::span<const Target> targets() { return all_targets; }

}  // namespace scfree::fuzz
