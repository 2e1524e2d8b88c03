// Whether a device has computed what the CPU has.
#pragma once

#include <cfenv>
#include <optional>
#include <span>
#include <string>

#include <scfree/detail/source.hpp>
#include <scfree/range.hpp>

namespace scfree::detail {

/// What the same work on both has shown.
struct CrossCheck {
  /// Adds the values of the parameter `name`, which were `before` until the work was done; empty
  /// stands for zeros. They must have the same bits, but for those of a NaN and the sign of a zero.
  void add(std::string_view name, DeviceType type, std::span<const std::byte> before,
           std::span<const std::byte> on_cpu, std::span<const std::byte> on_device);
  /// Adds floating sums of `terms`, which come in any order, with the sums of their `magnitudes`.
  void add_sums(std::string_view name, DeviceType terms, std::span<const double> magnitudes,
                std::span<const double> on_cpu, std::span<const double> on_device);

  bool is_verdict() const { return difference || shows_anything; }

  std::optional<std::string> difference;  ///< The first.
  bool shows_anything = false;            ///< Whether some value has changed, to one that is not 0.
};

/// Tells whether this thread's arithmetic underflows while it lasts, and then puts the flags back.
class UnderflowWatch {
 public:
  UnderflowWatch() { std::feholdexcept(&before_); }
  UnderflowWatch(const UnderflowWatch&) = delete;
  UnderflowWatch& operator=(const UnderflowWatch&) = delete;
  ~UnderflowWatch() { std::fesetenv(&before_); }

  bool saw_any() const { return std::fetestexcept(FE_UNDERFLOW) != 0; }

 private:
  std::fenv_t before_{};
};

/// Whether `values` may hold a denormal float.
bool has_denormals(DeviceType type, std::span<const std::byte> values);

}  // namespace scfree::detail
