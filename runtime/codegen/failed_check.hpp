// How a check that fails in a function, on any worker, becomes an error.
#pragma once

#include <cstdint>
#include <string_view>

#include <scfree/detail/loop.hpp>

#include <scfree/error.hpp>

#include "schedule/mailbox.hpp"

namespace scfree::detail {

/// What `throw_failed_check` throws.
class CheckError final : public InputError {
 public:
  using InputError::InputError;
};

/// An error's `message` without its advice on `at_if`, for code that its user did not write.
std::string_view without_advice(std::string_view message);

/// What a kernel calls a check of the parameter at `position`. It is never 0.
std::uint32_t check_code(std::size_t position, Check check);

/// Throws the error for what a work-group that ran `function` has reported.
[[noreturn]] void throw_failed_check(const Source& function, const Failure& failure);

}  // namespace scfree::detail
