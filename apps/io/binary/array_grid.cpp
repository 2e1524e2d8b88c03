#include <algorithm>
#include <cmath>
#include <utility>

#include "io/binary/all_finite.hpp"
#include "io/binary/formats.hpp"
#include "io/grid/basic_grid.hpp"
#include "io/grid/grid_formats.hpp"

namespace scfree::io {
namespace {

/// The most elements in one read; few enough to be checked while in a core's cache.
constexpr std::int64_t piece_elements = std::int64_t{32} * 1024;
/// Reading over a gap of this many bytes costs about as much as another system call.
constexpr std::int64_t widest_gap = 4096;
/// The most layers that a transposition fills at once. Each keeps a cache line busy.
constexpr std::int64_t max_layers = 1024;

/// Steps through an array in Fortran order, and gives each element's number in C order.
class FortranWalk {
 public:
  explicit FortranWalk(std::span<const std::int64_t> extents) {
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      axes_.push_back({extents[axis], cells_in(extents.subspan(axis + 1))});
    }
  }

  std::int64_t cell() const { return cell_; }

  void advance() {
    for (Axis& axis : axes_) {
      cell_ += axis.stride;
      if (++axis.index < axis.extent) return;
      cell_ -= axis.extent * axis.stride;
      axis.index = 0;
    }
  }

 private:
  struct Axis {
    std::int64_t extent;
    std::int64_t stride;
    std::int64_t index = 0;
  };

  std::vector<Axis> axes_;
  std::int64_t cell_ = 0;
};

/// The part of a Fortran-order array in which some leading indices are fixed. A layer of it fixes
/// the next index too.
struct Slice {
  std::span<const std::int64_t> extents;
  std::int64_t first = 0;   ///< Its first element in the file.
  std::int64_t stride = 1;  ///< The elements of the file from one layer to the next.

  Slice layer(std::int64_t index) const {
    return {extents.subspan(1), first + index * stride, stride * extents[0]};
  }
};

class ArrayCells {
 public:
  explicit ArrayCells(StoredArray array) : array_(std::move(array)) {
    std::ranges::copy_if(array_.layout.shape, std::back_inserter(long_axes_),
                         [](std::int64_t extent) { return extent > 1; });
  }

  template <class T>
  void read(std::int64_t cell, std::span<T> values) const {
    std::vector<std::byte> stored;
    while (!values.empty()) {
      const auto piece =
          is_transposed() ? values : values.first(std::min(piece_elements, std::ssize(values)));
      load(cell, piece, stored);
      if (!all_finite_wide(piece)) {
        const auto fault =
            std::ranges::find_if(piece, [](T value) { return !std::isfinite(value); });
        fail_at(cell + (fault - piece.begin()));
      }
      cell += std::ssize(piece);
      values = values.subspan(piece.size());
    }
  }

 private:
  bool is_transposed() const { return array_.layout.fortran_order && long_axes_.size() > 1; }
  std::int64_t offset_of(std::int64_t element) const {
    return array_.layout.offset + element * array_.layout.type.bytes;
  }

  /// Reads a run of cells, unchecked. `stored` is working memory.
  template <class T>
  void load(std::int64_t cell, std::span<T> values, std::vector<std::byte>& stored) const {
    if (is_transposed()) return load_run({long_axes_}, cell, values, stored);
    array_.load(cell, values);
  }

  /// Splits a run of the cells of `slice` into whole layers and, at its ends, runs within a layer.
  template <class T>
  void load_run(const Slice& slice, std::int64_t cell, std::span<T> values,
                std::vector<std::byte>& stored) const {
    const std::int64_t layer_cells = cells_in(slice.extents.subspan(1));
    const bool layers_are_near = (slice.stride - 1) * array_.layout.type.bytes <= widest_gap;
    const std::int64_t layers_at_once =
        layers_are_near ? std::min(max_layers, piece_elements / slice.stride) : 1;
    while (!values.empty()) {
      const std::int64_t layer = cell / layer_cells;
      const std::int64_t within = cell % layer_cells;
      const std::int64_t layers = std::min(layers_at_once, std::ssize(values) / layer_cells);
      std::int64_t count = layers * layer_cells;
      if (within == 0 && layers > 0) {
        load_layers(slice.layer(layer), layers, slice.stride, values.first(count), stored);
      } else {
        count = std::min(layer_cells - within, std::ssize(values));
        load_run(slice.layer(layer), within, values.first(count), stored);
      }
      cell += count;
      values = values.subspan(count);
    }
  }

  /// Reads `layers` layers from `top` on, `step` elements apart, in the order of the file. There,
  /// the same cell of all of them lies close together: a pencil.
  template <class T>
  void load_layers(const Slice& top, std::int64_t layers, std::int64_t step, std::span<T> values,
                   std::vector<std::byte>& stored) const {
    const std::int64_t bytes = array_.layout.type.bytes;
    const std::int64_t pencils = cells_in(top.extents);
    const std::int64_t length = (layers - 1) * step + 1;
    const bool pencils_are_near = (top.stride - length) * bytes <= widest_gap;
    const std::int64_t pencils_at_once =
        pencils_are_near ? std::max<std::int64_t>(1, piece_elements / top.stride) : 1;

    std::vector<T> pencil(length);
    FortranWalk walk(top.extents);
    for (std::int64_t first = 0; first < pencils; first += pencils_at_once) {
      const std::int64_t count = std::min(pencils_at_once, pencils - first);
      stored.resize(((count - 1) * top.stride + length) * bytes);
      array_.read(offset_of(top.first + first * top.stride), stored);
      for (std::int64_t index = 0; index < count; ++index, walk.advance()) {
        convert_elements(array_.layout.type,
                         std::span(stored).subspan(index * top.stride * bytes, length * bytes),
                         std::span(pencil));
        for (std::int64_t layer = 0; layer < layers; ++layer) {
          values[layer * pencils + walk.cell()] = pencil[layer * step];
        }
      }
    }
  }

  [[noreturn]] void fail_at(std::int64_t cell) const {
    // Only the stored value tells an overflow from an infinity.
    double value = 0;
    std::vector<std::byte> stored;
    load(cell, std::span(&value, 1), stored);

    std::vector<std::int64_t> indices(array_.layout.shape.size());
    for (std::size_t axis = indices.size(); axis-- > 0; cell /= array_.layout.shape[axis]) {
      indices[axis] = cell % array_.layout.shape[axis];
    }
    const std::string place = fmt::format("cell [{}]", fmt::join(indices, ", "));
    if (std::isfinite(value))
      array_.file->fail(fmt::format("{} is {}, {}", place, value, overflow_advice));
    array_.file->fail(
        fmt::format("{} is {}; give every cell a finite value", place,
                    std::isnan(value) ? std::string(array_.gap) : fmt::to_string(value)));
  }

  StoredArray array_;
  std::vector<std::int64_t> long_axes_;  ///< The extents above 1; the others affect neither order.
};

}  // namespace

std::unique_ptr<GridReader> open_array_grid(InputFile& file, const std::string& dataset,
                                            int threads) {
  const std::optional<Stored> stored = open_stored(file, {.threads = threads, .dataset = dataset});
  if (!stored) return nullptr;
  if (const auto* const table = std::get_if<std::unique_ptr<StoredTable>>(&*stored))
    (*table)->schema().file->fail("it holds named columns, not a grid; save it as an array");
  const auto& array = std::get<StoredArray>(*stored);
  const std::vector<std::int64_t>& shape = array.layout.shape;
  if (shape.empty()) array.file->fail("it holds a single number (0-D), not a grid");
  if (std::ranges::count(shape, 0) > 0)
    array.file->fail(fmt::format("its array of shape ({}) has no cells", fmt::join(shape, ", ")));
  GridFacts facts{.extents = shape, .notes = array.notes, .holds_f32 = array.holds_f32()};
  return make_grid(std::move(facts), ArrayCells(array));
}

}  // namespace scfree::io
