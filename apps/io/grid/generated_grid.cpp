#include "io/grid/generated_grid.hpp"

#include <algorithm>
#include <charconv>

#include "io/grid/basic_grid.hpp"

namespace scfree::io {
namespace {

struct GeneratedCells {
  std::int64_t layers;
  std::int64_t rows;
  std::int64_t columns;
  double (*value)(const Place&);

  template <class T>
  void read(std::int64_t cell, std::span<T> values) const {
    const auto middle = [](std::int64_t index, std::int64_t extent) {
      return (static_cast<double>(index % extent) + 0.5) / static_cast<double>(extent);
    };
    for (T& stored : values) {
      const std::int64_t row = cell / columns;
      stored = static_cast<float>(value({.x = middle(cell, columns),
                                         .y = middle(row, rows),
                                         .z = middle(row / rows, layers),
                                         .width = 1 / static_cast<double>(columns)}));
      ++cell;
    }
  }
};

}  // namespace

std::vector<std::int64_t> parse_extents(std::string_view size, int dimensions) {
  std::vector<std::int64_t> extents;
  for (std::size_t begin = 0; begin <= size.size();) {
    const std::string_view part = size.substr(begin, size.find('x', begin) - begin);
    begin += part.size() + 1;
    const char* const end = part.data() + part.size();
    std::int64_t extent = 0;
    extents.push_back(std::from_chars(part.data(), end, extent).ptr == end ? extent : 0);
  }
  if (extents.size() == 1) extents = std::vector(dimensions, extents.front());
  if (std::ssize(extents) != dimensions || std::ranges::min(extents) < 1) {
    throw InputError(fmt::format("--generate must be {}, or one number for every axis; not \"{}\"",
                                 dimensions == 2 ? "ROWSxCOLUMNS, such as 1024x768"
                                                 : "LAYERSxROWSxCOLUMNS, such as 64x96x128",
                                 size));
  }
  check_example_size(extents, size);
  return extents;
}

std::unique_ptr<GridReader> generate_grid(const std::vector<std::int64_t>& extents,
                                          const ExampleGrid& example) {
  const std::string note = fmt::format("no file was given, so this is a generated example: {}, {}",
                                       fmt::join(extents, " × "), example.description);
  return make_grid({.extents = extents, .notes = {note}, .holds_f32 = true},
                   GeneratedCells{.layers = extents.size() == 3 ? extents.front() : 1,
                                  .rows = extents[extents.size() - 2],
                                  .columns = extents.back(),
                                  .value = example.value});
}

}  // namespace scfree::io
