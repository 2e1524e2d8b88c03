#pragma once

#include <png.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <exception>

namespace scfree::io {

/// Carries errors across libpng, which leaves by `longjmp` and through which nothing may be thrown.
/// libpng gets it as its error pointer, with `on_error` and `on_warning`, and so prints nothing.
class PngGuard {
 public:
  [[noreturn]] static void on_error(png_structp png, png_const_charp message) {
    auto& kept = of(png).message_;
    std::snprintf(kept.data(), kept.size(), "%s", message);
    png_longjmp(png, 1);
  }
  static void on_warning(png_structp, png_const_charp) {}

  /// Runs `body` inside a callback of libpng. What it throws comes out of `run`.
  template <class Body>
  static void in_callback(png_structp png, const Body& body) {
    try {
      return body();
    } catch (...) {
      of(png).exception_ = std::current_exception();
    }
    png_longjmp(png, 1);
  }

  /// Returns whether libpng accepts `calls`, which must hold no object that has a destructor.
  template <class Calls>
  [[nodiscard]] bool run(png_structp png, const Calls& calls) {
    if (setjmp(png_jmpbuf(png)) == 0) {
      calls();
      return true;
    }
    if (exception_) std::rethrow_exception(exception_);
    return false;
  }

  /// Why `run` returned false.
  const char* message() const { return message_.data(); }

 private:
  static PngGuard& of(png_structp png) { return *static_cast<PngGuard*>(png_get_error_ptr(png)); }

  std::array<char, 256> message_{};
  std::exception_ptr exception_;
};

}  // namespace scfree::io
