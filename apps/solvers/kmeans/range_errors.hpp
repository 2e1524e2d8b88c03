// Squared distances can leave the range of a type that holds the points themselves.
#pragma once

#include <type_traits>

#include <scfree/error.hpp>

namespace scfree::kmeans {

template <class T>
[[noreturn]] void throw_overflow() {
  throw InputError(std::is_same_v<T, float>
                       ? "squared distances are too large for f32; set `precision=f64`"
                       : "squared distances are too large for f64; scale the values down");
}

template <class T>
[[noreturn]] void throw_underflow() {
  throw InputError(std::is_same_v<T, float>
                       ? "squared distances are too small for f32; set `precision=f64`"
                       : "squared distances are too small for f64; scale the values up");
}

}  // namespace scfree::kmeans
