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

RowBackup::RowBackup(const Machine& machine, const Job& job) {
  for (std::size_t i = 0; i < job.arrays().size(); ++i) {
    const auto [array, access] = job.arrays()[i];
    if (access != Access::update) continue;
    const HostRows& host = array->host();
    if (host.store == nullptr) {
      in_memory_[i].prepare(job.part(), host.row_bytes);
      in_memory_[i].take(machine, *array, job.part(), job.part().begin);
    } else {
      array->fetch(host.rows);
      in_files_[i] = make_file_store(host.bytes());
      copy_store(*host.store, *in_files_[i], host.bytes());
    }
  }
}

void RowBackup::restore(const Job& job) const {
  for (const auto& [i, saved] : in_memory_)
    saved.put_back(*job.arrays()[i].array, saved.rows(), saved.rows().begin);
  for (const auto& [i, file] : in_files_) {
    ArrayData& array = *job.arrays()[i].array;
    array.invalidate(array.all_rows());
    copy_store(*file, *array.host().store, array.host().bytes());
  }
}

}  // namespace scfree::detail
