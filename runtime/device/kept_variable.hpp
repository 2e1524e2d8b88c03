#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace scfree::detail {

/// Puts an environment variable back if it has changed during this object's life.
class KeptVariable {
 public:
  explicit KeptVariable(const char* name) : name_(name), saved_(value()) {}
  KeptVariable(const KeptVariable&) = delete;
  KeptVariable& operator=(const KeptVariable&) = delete;
  ~KeptVariable() {
    if (value() != saved_) saved_ ? setenv(name_, saved_->c_str(), 1) : unsetenv(name_);
  }

 private:
  std::optional<std::string> value() const {
    const char* const text = std::getenv(name_);
    return text != nullptr ? std::optional<std::string>(text) : std::nullopt;
  }

  const char* name_;
  std::optional<std::string> saved_;
};

}  // namespace scfree::detail
