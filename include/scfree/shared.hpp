#pragma once

#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <scfree/detail/task.hpp>

namespace scfree {

/// Values that never change, and that many batched tasks read as a `Table`. A device gets them once
/// and keeps them while its cache has room. Copies stand for the same values; any thread may make
/// and use them.
template <class T>
class Shared {
  static_assert(std::is_trivially_copyable_v<T>, "shared values are copied as bytes");

 public:
  /// Takes `values` over.
  explicit Shared(std::vector<T> values) : held_(std::make_shared<const Held>(std::move(values))) {}
  // There are no moves, which would leave an object without values.
  Shared(const Shared&) = default;
  Shared& operator=(const Shared&) = default;
  ~Shared() = default;

  /// The values, for as long as a copy of this lasts.
  std::span<const T> read() const { return held_->values; }

 private:
  friend struct detail::SharedAccess;

  struct Held : detail::SharedBytes {
    explicit Held(std::vector<T> given)
        : SharedBytes(std::as_bytes(std::span(given))), values(std::move(given)) {}

    std::vector<T> values;
  };

  std::shared_ptr<const Held> held_;
};

}  // namespace scfree
