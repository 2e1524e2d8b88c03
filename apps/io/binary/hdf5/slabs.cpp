#include "io/binary/hdf5/slabs.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "io/binary/slab_cache.hpp"
#include "io/grid/basic_grid.hpp"

namespace scfree::io::hdf5 {
namespace {

constexpr std::int64_t fewest_slab_bytes = std::int64_t{1} << 20;
constexpr std::int64_t max_slab_bytes = std::int64_t{4} << 30;

class Slabs {
 public:
  Slabs(std::shared_ptr<const Dataset> dataset, Handle memory_type, bool is_transposed, int threads)
      : dataset_(std::move(dataset)),
        memory_type_(std::move(memory_type)),
        axis_(is_transposed ? dataset_->shape.size() - 1 : 0),
        element_bytes_(static_cast<std::int64_t>(H5Tget_size(memory_type_))),
        row_bytes_(cells_in(dataset_->shape) / dataset_->shape[axis_] * element_bytes_),
        slab_rows_(slab_rows(*dataset_, axis_, row_bytes_)),
        cache_(threads) {}

  void read(std::int64_t offset, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
      const std::int64_t first = offset / row_bytes_ / slab_rows_ * slab_rows_;
      const auto slab = cache_.get(first, [this, first] { return decode(first); });
      const std::int64_t within = offset - first * row_bytes_;
      const std::int64_t count = std::min(std::ssize(*slab) - within, std::ssize(bytes));
      std::memcpy(bytes.data(), slab->data() + within, count);
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

 private:
  std::vector<std::byte> decode(std::int64_t first) const {
    const std::int64_t rows = std::min(slab_rows_, dataset_->shape[axis_] - first);
    std::vector<std::byte> stored(rows * row_bytes_);
    dataset_->read(memory_type_, axis_, first, rows, stored.data());
    if (axis_ == 0) return stored;
    return transpose(stored.data(), rows);
  }

  /// `stored` has, for each cell of a row, that cell of all `rows`.
  std::vector<std::byte> transpose(const std::byte* stored, std::int64_t rows) const {
    std::vector<std::byte> result(rows * row_bytes_);
    for (std::int64_t stored_cell = 0; stored_cell < row_bytes_ / element_bytes_; ++stored_cell) {
      std::int64_t cell = 0;
      std::int64_t rest = stored_cell;
      for (std::size_t axis = axis_; axis-- > 0; rest /= dataset_->shape[axis])
        cell = cell * dataset_->shape[axis] + rest % dataset_->shape[axis];
      for (std::int64_t row = 0; row < rows; ++row, stored += element_bytes_)
        std::memcpy(&result[row * row_bytes_ + cell * element_bytes_], stored, element_bytes_);
    }
    return result;
  }

  std::shared_ptr<const Dataset> dataset_;
  Handle memory_type_;
  std::size_t axis_;
  std::int64_t element_bytes_;
  std::int64_t row_bytes_;
  std::int64_t slab_rows_;
  SlabCache<std::byte> cache_;
};

}  // namespace

std::int64_t slab_rows(const Dataset& dataset, std::size_t axis, std::int64_t row_bytes) {
  const std::int64_t depth =
      dataset.chunk.empty() ? 1 : std::min(dataset.chunk[axis], dataset.shape[axis]);
  if (depth > max_slab_bytes / row_bytes) {
    dataset.fail(fmt::format(
        "can only be decoded {} at a time, which take more than 4 GiB; store it in chunks of "
        "fewer rows, or whole, as h5repack -l CONTI does",
        count_of(depth, "row")));
  }
  return depth * std::max<std::int64_t>(1, fewest_slab_bytes / (depth * row_bytes));
}

ReadBytes read_in_slabs(std::shared_ptr<const Dataset> dataset, Handle memory_type,
                        bool is_transposed, int threads) {
  if (dataset->shape.empty() || cells_in(dataset->shape) == 0) return {};
  return std::bind_front(
      &Slabs::read,
      std::make_shared<Slabs>(std::move(dataset), std::move(memory_type), is_transposed, threads));
}

}  // namespace scfree::io::hdf5
