#include "io/binary/hdf5/slabs.hpp"

#include <algorithm>
#include <cstring>
#include <list>
#include <utility>

#include <fmt/format.h>

#include "io/basic_grid.hpp"

namespace scfree::io::hdf5 {
namespace {

constexpr std::int64_t fewest_slab_bytes = std::int64_t{1} << 20;
constexpr std::int64_t most_slab_bytes = std::int64_t{4} << 30;

using Slab = std::shared_ptr<std::byte[]>;

/// The slabs last used, of all datasets together, since a table may have any number of shards.
class SlabCache {
 public:
  static SlabCache& shared() {
    static SlabCache cache;
    return cache;
  }

  Slab find(const void* owner, std::int64_t index) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(
        kept_, [&](const Entry& entry) { return entry.owner == owner && entry.index == index; });
    if (found == kept_.end()) return nullptr;
    kept_.splice(kept_.begin(), kept_, found);
    return found->slab;
  }

  void keep(const void* owner, std::int64_t index, Slab slab, std::size_t most_kept) {
    const std::scoped_lock lock(mutex_);
    kept_.push_front({owner, index, std::move(slab)});
    if (kept_.size() > most_kept) kept_.pop_back();
  }

  void forget(const void* owner) {
    const std::scoped_lock lock(mutex_);
    kept_.remove_if([&](const Entry& entry) { return entry.owner == owner; });
  }

 private:
  struct Entry {
    const void* owner;
    std::int64_t index;
    Slab slab;
  };

  std::mutex mutex_;
  std::list<Entry> kept_;  ///< The last used first.
};

class Slabs {
 public:
  Slabs(std::shared_ptr<const Dataset> dataset, Handle memory_type, bool is_transposed, int threads)
      : dataset_(std::move(dataset)),
        memory_type_(std::move(memory_type)),
        axis_(is_transposed ? dataset_->shape.size() - 1 : 0),
        element_bytes_(static_cast<std::int64_t>(H5Tget_size(memory_type_))),
        row_bytes_(cells_in(dataset_->shape) / dataset_->shape[axis_] * element_bytes_),
        slab_rows_(slab_rows(*dataset_, axis_, row_bytes_)),
        most_kept_(threads + 2) {}
  Slabs(const Slabs&) = delete;
  Slabs& operator=(const Slabs&) = delete;
  ~Slabs() { SlabCache::shared().forget(this); }

  void read(std::int64_t offset, std::span<std::byte> bytes) const {
    const std::int64_t slab_bytes = slab_rows_ * row_bytes_;
    while (!bytes.empty()) {
      const std::int64_t within = offset % slab_bytes;
      const std::int64_t count = std::min(slab_bytes - within, std::ssize(bytes));
      std::memcpy(bytes.data(), slab(offset / slab_bytes).get() + within, count);
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

 private:
  Slab slab(std::int64_t index) const {
    SlabCache& cache = SlabCache::shared();
    if (Slab kept = cache.find(this, index)) return kept;
    const auto library = lock_library();
    // The thread that had the library may have decoded just this one.
    if (Slab kept = cache.find(this, index)) return kept;
    Slab decoded = decode(index);
    cache.keep(this, index, decoded, most_kept_);
    return decoded;
  }

  Slab decode(std::int64_t index) const {
    const std::int64_t first = index * slab_rows_;
    const std::int64_t rows = std::min(slab_rows_, dataset_->shape[axis_] - first);
    // Zeros, since the library leaves as it is what was never written and has no fill value.
    const Slab stored = std::make_unique<std::byte[]>(rows * row_bytes_);
    dataset_->read(memory_type_, axis_, first, rows, stored.get());
    return axis_ == 0 ? stored : transpose(stored.get(), rows);
  }

  /// `stored` has, for each cell of a row, that cell of all `rows`.
  Slab transpose(const std::byte* stored, std::int64_t rows) const {
    Slab result = std::make_unique_for_overwrite<std::byte[]>(rows * row_bytes_);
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
  std::size_t most_kept_;
};

}  // namespace

std::int64_t slab_rows(const Dataset& dataset, std::size_t axis, std::int64_t row_bytes) {
  const std::int64_t depth =
      dataset.chunk.empty() ? 1 : std::min(dataset.chunk[axis], dataset.shape[axis]);
  if (depth > most_slab_bytes / row_bytes) {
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
