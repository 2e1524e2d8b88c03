// HDF5, and what is built on it: NetCDF-4, MATLAB 7.3 and AnnData.
#include <algorithm>
#include <utility>

#include "io/binary/formats.hpp"
#include "io/binary/hdf5/catalogue.hpp"
#include "io/binary/hdf5/packing.hpp"
#include "io/binary/hdf5/records.hpp"
#include "io/binary/hdf5/slabs.hpp"

namespace scfree::io::hdf5 {
namespace {

StoredArray array_of(const std::shared_ptr<const Dataset>& dataset, bool is_transposed,
                     int threads) {
  std::optional<NumberType> number = number_type(*dataset, dataset->type);
  if (!number) {
    dataset->fail(
        "holds text, categories or lists, not plain numbers; pick another array with --dataset");
  }
  const ArrayLayout layout{number->element, dataset->shape};
  StoredArray array{dataset->file, layout, {}, dataset->notes};
  if (is_transposed) std::ranges::reverse(array.layout.shape);

  // What needs no decoding is read as .npy is, by all threads at once.
  const std::optional<std::int64_t> offset = dataset->contiguous_offset();
  if (offset && H5Tequal(number->in_memory, dataset->type) > 0) {
    array.layout.offset = *offset;
    array.layout.fortran_order = is_transposed;
    array.read = bytes_in(dataset->file);
  } else {
    array.read = read_in_slabs(dataset, std::move(number->in_memory), is_transposed, threads);
  }
  return unpack(*dataset, std::move(array));
}

Stored open(const SharedFile& file, const TableOptions& options) {
  const auto lock = lock_library();
  Chosen chosen = find_dataset(Object::root_of(file), options.dataset);
  const auto dataset = std::make_shared<Dataset>(std::move(chosen.dataset));
  dataset->notes.insert(dataset->notes.begin(), chosen.notes.begin(), chosen.notes.end());
  if (H5Tget_class(dataset->type) == H5T_COMPOUND)
    return table_of_records(dataset, options.threads);
  return array_of(dataset, chosen.is_transposed, options.threads);
}

}  // namespace
}  // namespace scfree::io::hdf5

scfree::io::OpenStored* const scfree_open_stored = scfree::io::hdf5::open;
