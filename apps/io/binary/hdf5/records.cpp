#include "io/binary/hdf5/records.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "io/binary/hdf5/packing.hpp"
#include "io/binary/hdf5/slabs.hpp"
#include "io/binary/slab_cache.hpp"
#include "io/file/unicode.hpp"

namespace scfree::io::hdf5 {
namespace {

struct Member {
  std::string name;
  Handle type;
  std::optional<NumberType> number{};  ///< Of the member, or of its elements if it is an array.
  std::int64_t length = 0;             ///< If it is an array of numbers along one axis.

  Member(const Dataset& dataset, unsigned index)
      : name(take_name(H5Tget_member_name(dataset.type, index))),
        type(dataset.own(H5Tget_member_type(dataset.type, index))) {
    if (H5Tget_class(type) != H5T_ARRAY) {
      number = number_type(dataset, type);
    } else if (H5Tget_array_ndims(type) == 1) {
      hsize_t extent = 0;
      dataset.check(H5Tget_array_dims2(type, &extent));
      number = number_type(dataset, dataset.own(H5Tget_super(type)));
      length = number ? static_cast<std::int64_t>(extent) : 0;
    }
  }

  Content content() const {
    if (number) {
      const bool is_float = number->element.kind == ElementType::Kind::floating;
      return is_float || length > 0 ? Content::numbers : Content::integers;
    }
    const H5T_class_t kind = H5Tget_class(type);
    return kind == H5T_STRING || kind == H5T_ENUM ? Content::text : Content::nested;
  }
};

class RecordTable final : public StoredTable {
 public:
  RecordTable(std::shared_ptr<const Dataset> dataset, int threads)
      : dataset_(std::move(dataset)),
        threads_(threads),
        schema_{.file = dataset_->file, .rows = dataset_->shape[0], .notes = dataset_->notes} {
    for (int index = 0; index < dataset_->check(H5Tget_nmembers(dataset_->type)); ++index) {
      const Member& member = members_.emplace_back(*dataset_, index);
      schema_.add_column(valid_utf8(member.name), member.content(), member.length);
    }
  }

  const TableSchema& schema() const override { return schema_; }
  bool is_f32(std::size_t column) const override {
    const std::optional<NumberType>& number = members_[column].number;
    return number && number->element == element_type_of<float>();
  }

  LoadingPlan pick(std::span<const Pick> picks) override {
    const auto lock = lock_library();
    std::map<std::size_t, std::size_t> offsets;  // In a record of just the picked members.
    for (const Pick pick : picks) offsets[pick.column] = 0;
    for (auto& [column, offset] : offsets)
      offset = std::exchange(record_bytes_, record_bytes_ + bytes_of(column));
    Handle record = dataset_->own(H5Tcreate(H5T_COMPOUND, record_bytes_));
    for (const auto& [column, offset] : offsets)
      dataset_->check(H5Tinsert(record, members_[column].name.c_str(), offset, in_memory(column)));
    for (const Pick pick : picks) {
      const ElementType type = number_of(pick.column).element;
      fields_.push_back({type, offsets[pick.column] + pick.element * type.bytes});
    }
    read_records_ = read_in_slabs(dataset_, std::move(record), false, threads_);
    const auto record_values =
        static_cast<std::int64_t>(std::max(picks.size(), record_bytes_ / sizeof(double)));
    return {std::max<std::int64_t>(1, block_values / record_values)};
  }

  void load(std::int64_t first_row, std::span<float> values) const override {
    load_rows(first_row, values);
  }
  void load(std::int64_t first_row, std::span<double> values) const override {
    load_rows(first_row, values);
  }

  void load_ids(std::size_t column, std::int64_t first_row,
                std::span<std::string> ids) const override {
    const std::int64_t rows = slab_rows(*dataset_, 0, sizeof(std::string));
    while (!ids.empty()) {
      const std::int64_t first = first_row - first_row % rows;
      const auto slab = ids_.get(first, [=, this] {
        return decode_ids(column, first, std::min(rows, schema_.rows - first));
      });
      const std::int64_t count = std::min(first + std::ssize(*slab) - first_row, std::ssize(ids));
      std::copy_n(slab->begin() + (first_row - first), count, ids.begin());
      first_row += count;
      ids = ids.subspan(count);
    }
  }

 private:
  /// A picked number within a record.
  struct Field {
    ElementType type;
    std::size_t offset;
  };

  const NumberType& number_of(std::size_t column) const {
    const std::optional<NumberType>& number = members_[column].number;
    if (!number)
      dataset_->fail(fmt::format("has no numbers in {}", schema_.columns.describe(column)));
    return *number;
  }
  std::size_t bytes_of(std::size_t column) const {
    return schema_.width_of(column) * number_of(column).element.bytes;
  }

  Handle in_memory(std::size_t column) const {
    const Member& member = members_[column];
    const hid_t element = member.number ? member.number->in_memory : member.type;
    const hsize_t length = member.length;
    return dataset_->own(length > 0 ? H5Tarray_create2(element, 1, &length) : H5Tcopy(element));
  }

  template <class T>
  void load_rows(std::int64_t first_row, std::span<T> values) const {
    const std::size_t rows = values.size() / fields_.size();
    std::vector<std::byte> records(rows * record_bytes_);
    read_records_(first_row * static_cast<std::int64_t>(record_bytes_), records);
    std::vector<T> column(rows);
    for (std::size_t place = 0; place < fields_.size(); ++place) {
      const auto [type, offset] = fields_[place];
      convert_elements(type, std::span(records).subspan(offset), std::span(column), record_bytes_);
      for (std::size_t row = 0; row < rows; ++row)
        values[row * fields_.size() + place] = column[row];
    }
  }

  std::string take_id(const Member& member, const std::byte* bytes) const {
    if (member.number) return format_element(member.number->element, bytes);
    if (H5Tget_class(member.type) == H5T_STRING) return take_string(member.type, bytes);
    std::string name(4096, '\0');
    dataset_->check(H5Tenum_nameof(member.type, bytes, name.data(), name.size()));
    return name.substr(0, name.find('\0'));
  }

  std::vector<std::string> decode_ids(std::size_t column, std::int64_t first,
                                      std::int64_t count) const {
    const auto lock = lock_library();
    const Handle type = in_memory(column);
    const std::size_t bytes = H5Tget_size(type);
    const Handle record = dataset_->own(H5Tcreate(H5T_COMPOUND, bytes));
    dataset_->check(H5Tinsert(record, members_[column].name.c_str(), 0, type));
    std::vector<std::byte> stored(count * bytes);
    dataset_->read(record, 0, first, count, stored.data());
    std::vector<std::string> ids;
    for (std::size_t at = 0; at < stored.size(); at += bytes)
      ids.push_back(take_id(members_[column], &stored[at]));
    return ids;
  }

  std::shared_ptr<const Dataset> dataset_;
  int threads_;
  TableSchema schema_;
  std::vector<Member> members_;
  std::vector<Field> fields_;
  std::size_t record_bytes_ = 0;
  ReadBytes read_records_;
  SlabCache<std::string> ids_{threads_};
};

}  // namespace

std::unique_ptr<StoredTable> table_of_records(std::shared_ptr<const Dataset> dataset, int threads) {
  const auto has = [&](const char* name) { return H5Tget_member_index(dataset->type, name) >= 0; };
  if (H5Tget_nmembers(dataset->type) == 2 &&
      ((has("r") && has("i")) || (has("real") && has("imag"))))
    dataset->fail("holds complex numbers; save their real and imaginary parts as columns");
  if (dataset->shape.size() != 1) {
    dataset->fail(fmt::format("holds records in the shape ({}); reshape it to one axis",
                              fmt::join(dataset->shape, ", ")));
  }
  refuse_packing(*dataset);
  return std::make_unique<RecordTable>(std::move(dataset), threads);
}

}  // namespace scfree::io::hdf5
