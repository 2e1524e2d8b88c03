#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "data/user_data.hpp"
#include "recovery/saved_rows.hpp"

namespace scfree::detail {

/// What an `Array` stands for.
class ArrayState final : public UserData {
 public:
  enum class Form {
    whole,
    unguarded_view,  ///< Whole, in memory that its owner may change between any two loops.
    spread,
    spread_with_reader
  };

  ArrayState(Context& context, std::unique_ptr<ArrayData> data, Index rows, Index columns,
             Form form)
      : UserData(context), data_(std::move(data)), rows_(rows), columns_(columns), form_(form) {}

  ArrayData& data() const { return *data_; }
  /// Gives a spread array other rows.
  void replace_data(std::unique_ptr<ArrayData> data) { data_ = std::move(data); }
  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  bool is_spread() const { return form_ >= Form::spread; }
  bool is_unguarded() const { return form_ == Form::unguarded_view; }
  bool has_reader() const { return form_ == Form::spread_with_reader; }

  /// The current values of a whole array, for a log. They are copied once for each change.
  const std::shared_ptr<const std::vector<std::byte>>& copy();
  bool has_copy() const { return copy_ != nullptr; }
  /// A hash of those values, which are of `type`. It is computed as seldom.
  std::uint64_t digest(DeviceType type, CpuPool& cpu);
  void mark_changed() {
    copy_.reset();
    digest_.reset();
  }

  void begin_loop();
  void end_loop(bool has_written);
  /// How many loops have outdated the host's access: any if it `writes`, and else those that wrote.
  const std::uint64_t& loops_against(bool writes) const { return writes ? loops_ : writing_loops_; }

  Index bytes() const override { return data_->host().bytes(); }
  void fetch_all() override { data_->fetch(data_->all_rows()); }
  void save(int threads) override;
  void restore() override;
  bool borrows() const override { return data_->is_view() || data_->host().store != nullptr; }

 private:
  std::unique_ptr<ArrayData> data_;
  Index rows_;
  Index columns_;
  Form form_;
  std::uint64_t loops_ = 0;
  std::uint64_t writing_loops_ = 0;
  std::shared_ptr<const std::vector<std::byte>> copy_;
  std::optional<std::uint64_t> digest_;
  SavedRows saved_;
};

}  // namespace scfree::detail
