#include "io/table/sharded_table.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/file/text_encoding.hpp"
#include "io/table/column_list.hpp"
#include "io/table/row_index.hpp"
#include "io/table/table_messages.hpp"

namespace scfree::io {
namespace {

std::vector<std::size_t> alphabetical_order(const std::vector<std::string>& names) {
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) -> const std::string& { return names[i]; });
  return order;
}

/// Where `shard` has each column of `first`; empty if they are in the same places.
std::vector<std::size_t> places_in(const Shard& shard, const Shard& first) {
  const std::vector<std::string> own = shard.table->column_names();
  const std::vector<std::string> wanted = first.table->column_names();
  if (own == wanted) return {};
  const std::vector<std::size_t> own_order = alphabetical_order(own);
  const std::vector<std::size_t> wanted_order = alphabetical_order(wanted);
  std::vector<std::size_t> places(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (own.size() != wanted.size() || own[own_order[i]] != wanted[wanted_order[i]]) {
      const auto listed = [](const std::vector<std::string>& names) {
        return abridged(names.size(), [&](std::size_t j) { return quote(names[j]); });
      };
      throw InputError(
          fmt::format("{}: its {} of data are {}, but the {} of {} are {}; pick the same by name "
                      "with --columns",
                      shard.name, count_of(std::ssize(own), "column"), listed(own), wanted.size(),
                      first.name, listed(wanted)));
    }
    places[wanted_order[i]] = own_order[i];
  }
  return places;
}

/// Those of the shards so far.
class SharedConventions {
 public:
  /// Throws `InputError` if `shard`, whose columns are at `places`, contradicts them.
  void add(const Shard& shard, const std::vector<std::size_t>& places) {
    const auto fail = [&](std::string_view cause) {
      throw InputError(fmt::format("{}: {}", shard.name, cause));
    };
    const Conventions own = shard.table->conventions();
    if (own.decimal_mark) {
      marks_.insert(*own.decimal_mark);
      is_mark_assumed_ |= own.is_mark_assumed;
    }
    if (marks_.size() > 1 && is_mark_assumed_)
      fail("its decimal mark seems to differ from that of an earlier file; pass --decimal");
    if (!own.undecoded_header.empty()) headers_.insert(own.undecoded_header);
    if (headers_.size() > 1)
      fail(fmt::format("its names do not decode, and differ from an earlier file's; {}",
                       encoding_advice));
    units_.resize(std::max(units_.size(), own.units.size()));
    for (std::size_t i = 0; i < own.units.size(); ++i) {
      const std::size_t place = places.empty() ? i : places[i];
      if (!std::has_single_bit(units_[i] |= own.units[place]) && units_[i] != 0) {
        fail(fmt::format("column {} has another unit than in an earlier file; write it in one way",
                         quote(shard.table->column_names()[place])));
      }
    }
  }

 private:
  std::set<char> marks_;
  bool is_mark_assumed_ = false;
  std::set<std::string> headers_;
  std::vector<std::uint32_t> units_;
};

/// Calls `visit(shard, first, part)` for each shard's part of `items`, which are `width` a row.
template <class T, class Visit>
void for_each_shard(const RowIndex& index, std::int64_t row, std::span<T> items, std::int64_t width,
                    const Visit& visit) {
  while (!items.empty()) {
    const std::int64_t shard = index.block_of(row);
    const std::int64_t rows =
        std::min(index.rows_before(shard + 1) - row, std::ssize(items) / width);
    visit(shard, row - index.rows_before(shard), items.first(rows * width));
    items = items.subspan(rows * width);
    row += rows;
  }
}

class ShardedTable final : public TableReader {
 public:
  explicit ShardedTable(std::vector<Shard> shards)
      : shards_(std::move(shards)), width_(std::ssize(column_names())) {
    SharedConventions conventions;
    std::vector<std::int64_t> kept;
    std::vector<std::int64_t> all;
    for (const Shard& shard : shards_) {
      places_.push_back(places_in(shard, shards_.front()));
      conventions.add(shard, places_.back());
      kept.push_back(shard.table->rows());
      all.push_back(shard.table->input_rows());
    }
    kept_ = RowIndex(kept);
    all_ = RowIndex(all);
  }

  std::int64_t rows() const override { return kept_.rows(); }
  std::int64_t input_rows() const override { return all_.rows(); }
  std::vector<std::string> column_names() const override {
    return shards_.front().table->column_names();
  }
  std::string id_name() const override { return shards_.front().table->id_name(); }
  bool holds_f32() const override {
    return std::ranges::all_of(shards_,
                               [](const Shard& shard) { return shard.table->holds_f32(); });
  }

  /// What all shards would say of their columns is said once.
  std::vector<std::string> notes() const override {
    std::vector<std::string> notes;
    std::set<std::string> said;
    for (const Shard& shard : shards_) {
      for (const std::string& note : shard.table->notes()) {
        const std::string text = note.substr(std::min(shard.name.size(), note.size()));
        if (text.find(" column") == text.npos || said.insert(text).second) notes.push_back(note);
      }
    }
    return notes;
  }

  void list_rows(std::int64_t first, std::span<InputRow> listed) const override {
    for_each_shard(all_, first, listed, 1,
                   [&](std::int64_t shard, std::int64_t row, std::span<InputRow> part) {
                     shards_[shard].table->list_rows(row, part);
                   });
  }

  void read(std::int64_t first_row, std::span<float> values) const override {
    read_range(first_row, values);
  }
  void read(std::int64_t first_row, std::span<double> values) const override {
    read_range(first_row, values);
  }

 private:
  template <class T>
  void read_range(std::int64_t first_row, std::span<T> values) const {
    check_range(first_row, std::ssize(values), rows(), width_);
    for_each_shard(
        kept_, first_row, values, width_,
        [&](std::int64_t shard, std::int64_t row, std::span<T> part) {
          shards_[shard].table->read(row, part);
          const std::vector<std::size_t>& places = places_[shard];
          std::vector<T> stored;
          for (auto begin = part.begin(); !places.empty() && begin != part.end(); begin += width_) {
            stored.assign(begin, begin + width_);
            std::ranges::transform(places, begin, [&](std::size_t place) { return stored[place]; });
          }
        });
  }

  std::vector<Shard> shards_;
  std::int64_t width_;
  std::vector<std::vector<std::size_t>> places_;
  RowIndex kept_;
  RowIndex all_;
};

}  // namespace

std::unique_ptr<TableReader> join_shards(std::vector<Shard> shards) {
  if (shards.size() == 1) return std::move(shards.front().table);
  return std::make_unique<ShardedTable>(std::move(shards));
}

}  // namespace scfree::io
