#include "io/binary/parquet/cursors.hpp"

#include <algorithm>
#include <utility>

namespace scfree::io::parquet_format {

void Cursors::read(std::int64_t first, std::int64_t end, const Visit& visit) {
  // A cursor that throws is at no known place, and is not put back.
  Cursor cursor = take_nearest(first);
  while (first < end) {
    if (first >= cursor.block.end) decode_block_with(first, cursor);
    const std::int64_t stop = std::min(end, cursor.block.end);
    visit(cursor.block, first, stop);
    first = stop;
  }
  if (end < file_.groups.rows()) return put_back(std::move(cursor));
  // A pass is over, and the file may be one of thousands of shards.
  const std::scoped_lock lock(mutex_);
  idle_.clear();
}

Cursors::Cursor Cursors::take_nearest(std::int64_t row) {
  const std::int64_t group_start = file_.groups.rows_before(file_.groups.block_of(row));
  const std::scoped_lock lock(mutex_);
  auto nearest = idle_.end();
  for (auto cursor = idle_.begin(); cursor != idle_.end(); ++cursor) {
    if (cursor->block.first > row || cursor->block.end < group_start) continue;
    if (nearest == idle_.end() || cursor->block.first > nearest->block.first) nearest = cursor;
  }
  if (nearest == idle_.end()) return {{0, 0, projection_.empty}};
  Cursor taken = std::move(*nearest);
  idle_.erase(nearest);
  return taken;
}

void Cursors::put_back(Cursor cursor) {
  const std::scoped_lock lock(mutex_);
  idle_.push_front(std::move(cursor));
  if (idle_.size() > most_idle_) idle_.pop_back();
}

void Cursors::decode_block_with(std::int64_t row, Cursor& cursor) const {
  const std::int64_t group = file_.groups.block_of(row);
  const std::int64_t group_start = file_.groups.rows_before(group);
  const std::int64_t group_end = file_.groups.rows_before(group + 1);
  Block& block = cursor.block;
  if (cursor.decoders.empty()) {
    const auto reader = file_.reader->RowGroup(static_cast<int>(group));
    for (const Column* const column : projection_.columns)
      cursor.decoders.push_back(open_decoder(*file_.input, *reader, group_start, *column));
    block.end = group_start;
  }

  const std::int64_t aligned = row - row % projection_.block_rows;
  block.first = std::max(aligned, group_start);
  const std::int64_t skipped = block.first - block.end;
  block.end = std::min(aligned + projection_.block_rows, group_end);
  for (std::size_t index = 0; index < projection_.columns.size(); ++index) {
    Decoder& decoder = *cursor.decoders[index];
    decoder.skip(skipped);
    std::visit(
        [&](auto& values) {
          values.resize((block.end - block.first) * projection_.columns[index]->width());
          decoder.read(std::span(values));
        },
        block.columns[index]);
  }
  if (block.end == group_end) cursor.decoders.clear();
}

}  // namespace scfree::io::parquet_format
