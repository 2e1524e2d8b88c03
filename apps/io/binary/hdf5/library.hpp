// The HDF5 library, with owned handles and errors as exceptions.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/binary/stored_array.hpp"

namespace scfree::io::hdf5 {

/// Must be held for every call, since most builds of the library serve one thread at a time. It
/// also stops the library from printing its errors.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_library();

/// Closes any kind of identifier.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Numbers in an attribute.
struct Numbers {
  std::vector<double> values;
  bool are_floats = false;
};

/// A group or a dataset. Its methods throw `InputError`.
struct Object {
  SharedFile file;
  std::string path;  ///< From the root, with no slash before it.
  Handle id{};

  /// The root group of `file`.
  static Object root_of(const SharedFile& file);

  /// Returns what the library did, unless that is its sign of failure.
  template <class Result>
  Result check(Result result) const {
    if (result < 0) fail_with_library_error();
    return result;
  }
  Handle own(hid_t made) const { return Handle(check(made)); }
  /// Says "FILE: "PATH" `cause`".
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_with_library_error() const;

  /// Opens what the link `name` of this group leads to, unless that is in another file.
  Object child(const std::string& name) const;
  bool is_group() const { return H5Iget_type(id) == H5I_GROUP; }
  bool has_link(const char* name) const {
    return is_group() && H5Lexists(id, name, H5P_DEFAULT) > 0;
  }

  bool has_attribute(const char* name) const { return check(H5Aexists(id, name)) > 0; }
  /// Empty unless the attribute is there, and is one string.
  std::string text_attribute(const char* name) const;
  /// Empty if the attribute is not there. Refuses one that holds anything else.
  Numbers number_attribute(const char* name) const;
};

/// The string at `bytes`, which the library has read as the string type `type`. If its length is
/// variable, it is freed.
std::string take_string(hid_t type, const std::byte* bytes);

/// `name`, which the library has allocated, and which is freed.
std::string take_name(char* name);

}  // namespace scfree::io::hdf5
