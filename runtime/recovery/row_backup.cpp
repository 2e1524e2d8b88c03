#include "recovery/row_backup.hpp"

#include <algorithm>
#include <vector>

namespace scfree::detail {
namespace {

void copy_store(const Store& from, Store& to, Index bytes) {
  std::vector<std::byte> buffer(std::size_t{4} << 20);
  for (Index offset = 0; offset < bytes; offset += std::ssize(buffer)) {
    const auto piece = std::span(buffer).first(std::min(std::ssize(buffer), bytes - offset));
    from.read(offset, piece);
    to.write(offset, piece);
  }
}

}  // namespace

RowBackup::RowBackup(std::span<ArrayData* const> arrays, Range rows, int threads) {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    ArrayData* array = arrays[i];
    const HostRows& host = array->host();
    if (host.store == nullptr) {
      in_memory_[i].prepare(rows, host.row_bytes);
      in_memory_[i].take(*array, rows, rows.begin, threads);
    } else {
      array->fetch(host.rows);
      in_files_[i] = make_file_store(host.bytes());
      copy_store(*host.store, *in_files_[i], host.bytes());
    }
  }
}

void RowBackup::restore(std::span<ArrayData* const> arrays) const {
  for (const auto& [i, saved] : in_memory_)
    saved.put_back(*arrays[i], saved.rows(), saved.rows().begin);
  for (const auto& [i, file] : in_files_) {
    ArrayData& array = *arrays[i];
    array.invalidate(array.all_rows());
    copy_store(*file, *array.host().store, array.host().bytes());
  }
}

}  // namespace scfree::detail
