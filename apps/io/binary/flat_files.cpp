#include "io/binary/flat_files.hpp"

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/binary/dataset_choice.hpp"
#include "io/binary/npy_header.hpp"
#include "io/file/unicode.hpp"
#include "io/table/table_messages.hpp"

namespace scfree::io {
namespace {

/// Whether `bytes` could be rows that were appended after the header was written.
bool could_hold_a_row(const ArrayLayout& layout, std::int64_t bytes) {
  std::int64_t room = bytes / layout.type.bytes;
  for (std::size_t axis = 1; axis < layout.shape.size(); ++axis)
    room /= std::max<std::int64_t>(1, layout.shape[axis]);
  return !layout.shape.empty() && room > 0;
}

}  // namespace

StoredArray npy_array_at(const SharedFile& file, std::int64_t start, std::int64_t end) {
  StoredArray array{file, read_npy_header(*file, start, end), bytes_in(file)};
  if (array.layout.type.bytes > int{sizeof(double)}) {
    array.notes.push_back(file->message(
        "read its long doubles as this processor stores them; if another kind wrote them, save "
        "them there as float64"));
  }
  return array;
}

StoredArray open_npy(const SharedFile& file, std::string_view dataset) {
  std::vector<std::int64_t> starts;
  std::vector<std::string> numbers;
  std::int64_t end = 0;
  do {
    starts.push_back(end);
    numbers.push_back(std::to_string(starts.size()));
    end = end_of(read_npy_header(*file, end, file->size()));
  } while (numbers.back() != dataset && is_npy(*file, end));

  StoredArray array =
      npy_array_at(file, starts[choose_dataset(*file, numbers, dataset)], file->size());
  const std::int64_t rest = file->size() - end;
  if (rest == 0 || !dataset.empty()) return array;
  if (could_hold_a_row(array.layout, rest)) {
    file->fail(fmt::format(
        "it has {} after the array, which may be rows that its header does not count; save it "
        "again, or pass --dataset 1 to read the array alone",
        count_of(rest, "byte")));
  }
  array.notes.push_back(file->message(ignored_bytes_note(rest, "array")));
  return array;
}

StoredArray open_raw(const SharedFile& file, std::string_view raw) {
  constexpr std::size_t prefix = std::string_view("f32:").size();
  std::int64_t columns = 0;
  if (raw.starts_with("f32:") || raw.starts_with("f64:")) {
    const char* const end = raw.data() + raw.size();
    if (std::from_chars(raw.data() + prefix, end, columns).ptr != end) columns = 0;
  }
  if (columns < 1) {
    throw InputError(
        fmt::format("--raw is f32:COLUMNS or f64:COLUMNS, as in f32:3, not {}", quote(raw)));
  }

  const ElementType type =
      raw.starts_with("f32") ? element_type_of<float>() : element_type_of<double>();
  const std::int64_t values = file->size() / type.bytes;
  if (file->size() % type.bytes != 0 || values % columns != 0) {
    file->fail(fmt::format("its {} bytes are not a whole number of {} rows; check --raw",
                           file->size(), raw));
  }
  return {file, {type, {values / columns, columns}}, bytes_in(file)};
}

}  // namespace scfree::io
