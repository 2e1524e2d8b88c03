// NumPy's .npz: a zip archive of .npy files.
#include <isa-l/crc.h>
#include <zip.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/binary/count_blocks.hpp"
#include "io/binary/dataset_choice.hpp"
#include "io/binary/flat_files.hpp"
#include "io/binary/formats.hpp"

namespace scfree::io {
namespace {

constexpr std::int64_t piece_bytes = std::int64_t{256} * 1024;

/// The bytes of a `.npy` file within another file.
struct Member {
  SharedFile file;
  std::int64_t start = 0;
  std::int64_t end = 0;
};

[[noreturn]] void fail_as_damaged(const InputFile& file, std::string_view cause) {
  file.fail(
      fmt::format("this zip archive, such as .npz or .xlsx, is damaged or cut short: {}", cause));
}

/// Gives libzip a file that may have no path.
struct ZipSource {
  const InputFile& file;
  std::int64_t position = 0;

  static zip_int64_t serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& [file, position] = *static_cast<ZipSource*>(self);
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = file.size();
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_TELL:
        return position;
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t target =
            zip_source_seek_compute_offset(position, file.size(), data, size, nullptr);
        position = target < 0 ? position : target;
        return target < 0 ? -1 : 0;
      }
      case ZIP_SOURCE_READ:
        size = std::min<zip_uint64_t>(size, file.size() - position);
        try {
          file.read(position, {static_cast<std::byte*>(data), size});
        } catch (const InputError&) {
          return -1;  // libzip then asks for the error.
        }
        position += static_cast<std::int64_t>(size);
        return static_cast<zip_int64_t>(size);
      case ZIP_SOURCE_ERROR: {
        const zip_error_t error{ZIP_ER_READ, EIO, nullptr};
        return zip_error_to_data(&error, data, size);
      }
      default:
        return 0;
    }
  }
};

class Archive {
 public:
  explicit Archive(SharedFile file) : file_(std::move(file)), source_{*file_} {
    zip_error_t error;
    zip_error_init(&error);
    const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> ends_error(&error,
                                                                             zip_error_fini);
    zip_source_t* const source = zip_source_function_create(ZipSource::serve, &source_, &error);
    archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
    if (archive_) return;
    zip_source_free(source);
    fail_as_damaged(*file_, zip_error_strerror(&error));
  }

  std::int64_t entries() const { return zip_get_num_entries(archive_.get(), 0); }

  zip_stat_t describe(std::int64_t entry) const {
    zip_stat_t facts;
    if (zip_stat_index(archive_.get(), entry, 0, &facts) != 0)
      fail_as_damaged(*file_, zip_strerror(archive_.get()));
    return facts;
  }

  /// Where an entry that is not compressed lies. libzip shows that only by where it reads.
  Member locate(std::int64_t entry) {
    const Stream stream = open(entry);
    char first = 0;
    const std::int64_t taken = std::ssize(read(stream, {&first, 1}));
    const std::int64_t start = source_.position - taken;
    const zip_uint64_t size = describe(entry).size;
    if (std::cmp_greater(size, file_->size() - start))
      fail_as_damaged(*file_, "an array reaches past its end");
    return {file_, start, start + static_cast<std::int64_t>(size)};
  }

  /// A compressed stream can only be read from its start, so it goes to a temporary file once.
  Member unpack(std::int64_t entry) {
    const Stream stream = open(entry);
    std::string piece(piece_bytes, '\0');
    const auto copy =
        std::make_shared<const InputFile>(file_->name(), [&] { return read(stream, piece); });
    return {copy, 0, copy->size()};
  }

 private:
  using Stream = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;

  Stream open(std::int64_t entry) {
    Stream stream(zip_fopen_index(archive_.get(), entry, 0), zip_fclose);
    if (stream) return stream;
    file_->fail(fmt::format("cannot read this zip archive: {}; save it with numpy.savez",
                            zip_strerror(archive_.get())));
  }

  std::string_view read(const Stream& stream, std::span<char> bytes) const {
    const zip_int64_t count = zip_fread(stream.get(), bytes.data(), bytes.size());
    if (count < 0) fail_as_damaged(*file_, zip_file_strerror(stream.get()));
    return {bytes.data(), static_cast<std::size_t>(count)};
  }

  SharedFile file_;
  ZipSource source_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, zip_discard};
};

/// libzip checks only what it reads from start to end, so here the threads and ranks share that.
void check_sum(const Member& member, std::uint32_t expected, const TableOptions& options) {
  constexpr std::int64_t block_bytes = 16 * piece_bytes;
  const auto start_of = [&](std::int64_t block) {
    return std::min(member.start + block * block_bytes, member.end);
  };
  const auto sum_block = [&](std::int64_t block) {
    const auto piece = std::make_unique_for_overwrite<unsigned char[]>(piece_bytes);
    std::uint32_t sum = 0;
    for (std::int64_t at = start_of(block); at < start_of(block + 1); at += piece_bytes) {
      const std::span bytes(piece.get(), std::min(piece_bytes, member.end - at));
      member.file->read(at, std::as_writable_bytes(bytes));
      sum = crc32_gzip_refl(sum, bytes.data(), bytes.size());
    }
    return sum;
  };
  const std::int64_t blocks = (member.end - member.start + block_bytes - 1) / block_bytes;
  const std::vector<std::int64_t> sums = count_blocks(blocks, options, sum_block);
  uLong sum = 0;
  for (std::int64_t block = 0; block < blocks; ++block)
    sum = crc32_combine(sum, sums[block], start_of(block + 1) - start_of(block));
  if (sum != expected) fail_as_damaged(*member.file, "CRC error");
}

void refuse_sparse(const InputFile& file, const std::vector<std::string>& names) {
  const auto has = [&](std::string_view name) { return std::ranges::count(names, name) > 0; };
  if (has("data") && has("shape") && (has("format") || has("indptr") || has("coords"))) {
    file.fail(
        "this is a sparse matrix of SciPy's; save it dense, with numpy.save(NAME, "
        "matrix.toarray())");
  }
}

Stored open_npz(const SharedFile& file, const TableOptions& options) {
  constexpr std::string_view suffix = ".npy";
  Archive archive(file);
  std::vector<std::string> names;
  std::vector<std::int64_t> entries;
  for (std::int64_t entry = 0; entry < archive.entries(); ++entry) {
    const std::string_view name = archive.describe(entry).name;
    if (!name.ends_with(suffix)) continue;
    names.emplace_back(name.substr(0, name.size() - suffix.size()));
    entries.push_back(entry);
  }
  if (names.empty()) {
    file->fail(
        "this is a zip archive with no NumPy array, such as .xlsx; unpack it, or export it as "
        "text");
  }
  refuse_sparse(*file, names);

  const std::int64_t entry = entries[choose_dataset(*file, names, options.dataset)];
  const zip_stat_t facts = archive.describe(entry);
  const bool is_stored = facts.comp_method == ZIP_CM_STORE;
  const Member member = is_stored ? archive.locate(entry) : archive.unpack(entry);
  if (is_stored) check_sum(member, facts.crc, options);
  StoredArray array = npy_array_at(member.file, member.start, member.end);
  if (end_of(array.layout) < member.end)
    file->fail("its array is longer than the header says; save it again with numpy.savez");
  return array;
}

}  // namespace
}  // namespace scfree::io

scfree::io::OpenStored* const scfree_open_stored = scfree::io::open_npz;
