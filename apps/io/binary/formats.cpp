#include "io/binary/formats.hpp"

#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "io/binary/dataset_choice.hpp"
#include "io/binary/flat_files.hpp"
#include "io/binary/npy_header.hpp"
#include "io/file/module.hpp"

namespace scfree::io {
namespace {

bool starts_with(const InputFile& file, std::string_view signature, std::int64_t offset = 0) {
  return file.peek(offset, std::ssize(signature)) == signature;
}

bool is_zip(const InputFile& file) {
  return starts_with(file, "PK\3\4") || starts_with(file, "PK\5\6");
}

/// The signature may follow a block of the user's, whose size is a power of two from 512.
bool is_hdf5(const InputFile& file) {
  for (std::int64_t offset = 0; offset < file.size(); offset = offset == 0 ? 512 : 2 * offset) {
    if (starts_with(file, "\x89HDF\r\n\x1a\n", offset)) return true;
  }
  return false;
}

/// A header of text may start with PAR1 too. A file that is cut short still has its first page.
bool is_parquet(const InputFile& file) {
  return starts_with(file, "PAR1\x15") || (starts_with(file, "PAR1") && file.size() >= 8 &&
                                           starts_with(file, "PAR1", file.size() - 4));
}

Stored open_in_module(std::string_view module, const SharedFile& file,
                      const TableOptions& options) {
  void* const entry = module_symbol(module, "scfree_open_stored", *file);
  return (*static_cast<OpenStored**>(entry))(file, options);
}

Stored open_parquet(const SharedFile& file, const TableOptions& options) {
  refuse_dataset(*file, options.dataset);
  if (!SCFREE_HAS_PARQUET) {
    file->fail(
        "this is a Parquet file, and this scfree was built without Apache Arrow; install Arrow C++ "
        "or run `pip install pyarrow`, and build again with -DSCFREE_PARQUET=ON");
  }
  return open_in_module("parquet", file, options);
}

struct Format {
  std::string_view what;
  bool (*is_that_of)(const InputFile& file);
  OpenStored* open;
};

// An archive comes before HDF5, which it may hold just where a user block would end.
constexpr Format formats[] = {
    {"a .npy file", [](const InputFile& file) { return is_npy(file); },
     [](const SharedFile& file, const TableOptions& options) -> Stored {
       return open_npy(file, options.dataset);
     }},
    {"a zip archive", is_zip,
     [](const SharedFile& file, const TableOptions& options) {
       return open_in_module("npz", file, options);
     }},
    {"a Parquet file", is_parquet, open_parquet},
    {"an HDF5 file", is_hdf5,
     [](const SharedFile& file, const TableOptions& options) {
       return open_in_module("hdf5", file, options);
     }},
};

/// Formats that their users could take for one of ours.
void refuse_unsupported_formats(const InputFile& file) {
  using namespace std::string_view_literals;
  constexpr std::string_view netcdf = "classic NetCDF; convert it with nccopy -k nc4";
  constexpr std::pair<std::string_view, std::string_view> unsupported[] = {
      {"CDF\1", netcdf},
      {"CDF\2", netcdf},
      {"CDF\5", netcdf},
      {"MATLAB 5.0 MAT-file", "a MAT-file older than 7.3; save it with -v7.3"},
      {"\x0e\3\x13\1", "HDF4; convert it with h4toh5"},
      {"ARROW1\0\0"sv, "an Arrow or Feather file; save it as Parquet"},
  };
  for (const auto& [signature, what] : unsupported) {
    if (starts_with(file, signature)) file.fail(fmt::format("this is {}", what));
  }
  if (starts_with(file, "PARE") && file.size() >= 8 && starts_with(file, "PARE", file.size() - 4))
    file.fail("this is an encrypted Parquet file; save it without encryption");
}

}  // namespace

std::optional<Stored> open_stored(InputFile& file, const TableOptions& options) {
  const auto take = [&] { return std::make_shared<const InputFile>(std::move(file)); };
  for (const Format& format : formats) {
    if (!format.is_that_of(file)) continue;
    if (options.raw.empty()) return format.open(take(), options);
    file.fail(fmt::format("this is {}, which states its own shape; leave out --raw", format.what));
  }
  if (options.raw.empty()) refuse_unsupported_formats(file);
  refuse_dataset(file, options.dataset);
  if (options.raw.empty()) return std::nullopt;
  return open_raw(take(), options.raw);
}

}  // namespace scfree::io
