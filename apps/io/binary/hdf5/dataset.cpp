#include "io/binary/hdf5/dataset.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "io/file/unicode.hpp"
#include "io/grid/basic_grid.hpp"

namespace scfree::io::hdf5 {
namespace {

/// Keeps every count of bytes within 64 bits, whatever the values are read as.
std::vector<std::int64_t> checked_shape(const Dataset& dataset) {
  const Handle space = dataset.own(H5Dget_space(dataset.id));
  if (H5Sget_simple_extent_type(space) == H5S_NULL) dataset.fail("is empty, and has no shape");
  std::vector<hsize_t> extents(dataset.check(H5Sget_simple_extent_ndims(space)));
  dataset.check(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  hsize_t room = (hsize_t{1} << 56) / std::max<hsize_t>(1, H5Tget_size(dataset.type));
  for (const hsize_t extent : extents) room /= std::max<hsize_t>(1, extent);
  if (room == 0) dataset.fail("claims to have more than 2^56 bytes; the file is damaged");
  return {extents.begin(), extents.end()};
}

void check_filters(const Dataset& dataset) {
  for (int index = 0; index < H5Pget_nfilters(dataset.properties); ++index) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        dataset.check(H5Pget_filter2(dataset.properties, index, nullptr, nullptr, nullptr,
                                     name.size() - 1, name.data(), nullptr));
    if (H5Zfilter_avail(filter) > 0) continue;
    dataset.fail(fmt::format(
        "needs the filter {} ({}), which this HDF5 library lacks; name the folder of its plugin in "
        "HDF5_PLUGIN_PATH, or compress it with gzip",
        filter, quote(name.data())));
  }
}

std::vector<std::int64_t> chunk_shape(const Dataset& dataset) {
  std::vector<hsize_t> chunk(dataset.shape.size());
  const int rank = static_cast<int>(chunk.size());
  if (H5Pget_chunk(dataset.properties, rank, chunk.data()) != rank ||
      std::ranges::count(chunk, 0) > 0)
    dataset.fail("has chunks of an impossible shape; the file is damaged");
  return {chunk.begin(), chunk.end()};
}

/// What was never written reads as the fill value, which may or may not be meant.
void check_written(Dataset& dataset) {
  if (H5Dget_storage_size(dataset.id) == 0)
    dataset.fail("has a shape, but no value was ever written to it");
  if (dataset.chunk.empty()) return;
  hsize_t chunks = 1;
  for (std::size_t axis = 0; axis < dataset.shape.size(); ++axis)
    chunks *= (dataset.shape[axis] + dataset.chunk[axis] - 1) / dataset.chunk[axis];
  hsize_t written = 0;
  dataset.check(H5Dget_num_chunks(dataset.id, dataset.own(H5Dget_space(dataset.id)), &written));
  if (written >= chunks) return;
  dataset.notes.push_back(dataset.file->message(
      fmt::format("only {} of the {} chunks of {} were written; the others read as its fill value",
                  written, chunks, quote(dataset.path))));
}

bool is_half(hid_t type) {
  constexpr std::size_t bias = 15;
  return H5Tget_size(type) == 2 && H5Tget_precision(type) == 16 && H5Tget_ebias(type) == bias;
}

bool is_bool(hid_t type) {
  return H5Tget_size(type) == 1 && H5Tget_nmembers(type) == 2 &&
         H5Tget_member_index(type, "FALSE") >= 0 && H5Tget_member_index(type, "TRUE") >= 0;
}

}  // namespace

Dataset::Dataset(Object object)
    : Object(std::move(object)),
      type(own(H5Dget_type(id))),
      properties(own(H5Dget_create_plist(id))) {
  // This comes first, since the library opens the other files to find a virtual dataset's shape.
  if (H5Pget_layout(properties) == H5D_VIRTUAL || H5Pget_external_count(properties) > 0)
    fail(
        "takes its values from other datasets or files; name those, or copy it with h5repack -l "
        "CONTI");
  shape = checked_shape(*this);
  check_filters(*this);
  if (H5Pget_layout(properties) == H5D_CHUNKED) chunk = chunk_shape(*this);
  if (cells_in(shape) > 0) check_written(*this);
}

std::optional<std::int64_t> Dataset::contiguous_offset() const {
  if (H5Pget_layout(properties) != H5D_CONTIGUOUS || cells_in(shape) == 0) return std::nullopt;
  const haddr_t offset = H5Dget_offset(id);
  const hsize_t bytes = cells_in(shape) * H5Tget_size(type);
  if (std::cmp_greater(offset, file->size()) || bytes > file->size() - offset ||
      bytes > H5Dget_storage_size(id))
    fail("has fewer values than its shape says; the file is damaged or cut short");
  return offset;
}

void Dataset::read(hid_t memory_type, std::size_t axis, std::int64_t first, std::int64_t count,
                   std::byte* bytes) const {
  const auto lock = lock_library();
  std::vector<hsize_t> start(shape.size());
  std::vector<hsize_t> extents(shape.begin(), shape.end());
  start[axis] = first;
  extents[axis] = count;
  const Handle in_file = own(H5Dget_space(id));
  check(
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, extents.data(), nullptr));
  const Handle in_memory =
      own(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
  check(H5Dread(id, memory_type, in_memory, in_file, H5P_DEFAULT, bytes));
}

std::optional<NumberType> number_type(const Object& object, hid_t type) {
  using Kind = ElementType::Kind;
  const auto as = [&](hid_t in_memory, Kind kind) {
    const int bytes = static_cast<int>(H5Tget_size(in_memory));
    const bool swapped = bytes > 1 && H5Tget_order(in_memory) != H5Tget_order(H5T_NATIVE_INT);
    return NumberType{object.own(H5Tcopy(in_memory)), {kind, bytes, swapped}};
  };
  const auto as_native = [&](Kind kind) {
    return as(object.own(H5Tget_native_type(type, H5T_DIR_ASCEND)), kind);
  };
  switch (H5Tget_class(type)) {
    case H5T_FLOAT:
      if (is_half(type)) return as(type, Kind::floating);
      return as(H5Tget_size(type) <= sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE,
                Kind::floating);
    case H5T_INTEGER:
      if (H5Tget_size(type) > sizeof(std::int64_t)) return as(H5T_NATIVE_DOUBLE, Kind::floating);
      return as_native(H5Tget_sign(type) == H5T_SGN_NONE ? Kind::unsigned_integer
                                                         : Kind::signed_integer);
    case H5T_BITFIELD:  // As PyTables stores `bool`.
      return H5Tget_size(type) == 1 ? std::optional(as(type, Kind::unsigned_integer))
                                    : std::nullopt;
    case H5T_ENUM:
      return is_bool(type) ? std::optional(as(type, Kind::boolean)) : std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace scfree::io::hdf5
