#include "io/binary/parquet/file.hpp"

#include <arrow/io/file.h>
#include <fcntl.h>

#include <vector>

namespace scfree::io::parquet_format {

ParquetFile::ParquetFile(SharedFile file) : input(std::move(file)) {
  properties.set_page_checksum_verification(true);
  PARQUET_ASSIGN_OR_THROW(const auto source, arrow::io::ReadableFile::Open(
                                                 ::fcntl(input->descriptor(), F_DUPFD_CLOEXEC, 0)));
  metadata = parquet::ReadMetaData(source);

  std::vector<std::int64_t> rows;
  std::int64_t unseen = metadata->num_rows();
  for (int group = 0; group < metadata->num_row_groups() && unseen >= 0; ++group) {
    rows.push_back(metadata->RowGroup(group)->num_rows());
    unseen = rows.back() < 0 ? -1 : unseen - rows.back();
  }
  if (unseen != 0 || metadata->num_rows() > std::int64_t{1} << 56)
    throw parquet::ParquetException("its row groups do not add up to its rows");
  groups = RowIndex(rows);
}

}  // namespace scfree::io::parquet_format
