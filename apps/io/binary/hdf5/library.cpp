#include "io/binary/hdf5/library.hpp"

#include <cstring>
#include <memory>

#include <fmt/core.h>

#include "io/file/unicode.hpp"

namespace scfree::io::hdf5 {
namespace {

herr_t keep_innermost(unsigned depth, const H5E_error2_t* error, void* cause) {
  if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(cause) = error->desc;
  return 0;
}

herr_t refuse_other_file(const char* /*parent_file*/, const char* /*parent_group*/,
                         const char* file, const char* /*object*/, unsigned* /*flags*/,
                         hid_t /*access*/, void* name) {
  *static_cast<std::optional<std::string>*>(name) = file;
  return -1;
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_library() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  // After a damaged file, the library's own clean-up at exit would print.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

Handle::~Handle() {
  if (id_ < 0) return;
  const auto lock = lock_library();
  H5Idec_ref(id_);
}

Object Object::root_of(const SharedFile& file) {
  Object root{file, ""};
  const Handle access = root.own(H5Pcreate(H5P_FILE_ACCESS));
  // The default driver resolves the path, which a temporary file does not have.
  root.check(H5Pset_fapl_stdio(access));
  const std::string path = fmt::format("/proc/self/fd/{}", file->descriptor());
  const Handle opened(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
  if (opened < 0) {
    file->fail(
        fmt::format("this HDF5 file is cut short, damaged, still open for writing, or in a layout "
                    "that is too new for HDF5 {}.{}",
                    H5_VERS_MAJOR, H5_VERS_MINOR));
  }
  root.id = root.own(H5Gopen2(opened, "/", H5P_DEFAULT));
  return root;
}

void Object::fail(std::string_view cause) const {
  file->fail(fmt::format("{} {}", path.empty() ? "it" : quote(path), cause));
}

void Object::fail_with_library_error() const {
  std::string cause = "no cause is given";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  fail(fmt::format("cannot be read; it may be damaged, or too new for HDF5 {}.{}: {}",
                   H5_VERS_MAJOR, H5_VERS_MINOR, valid_utf8(cause)));
}

Object Object::child(const std::string& name) const {
  Object found{file, path.empty() ? name : path + '/' + name};
  std::optional<std::string> other_file;
  const Handle access = own(H5Pcreate(H5P_LINK_ACCESS));
  check(H5Pset_elink_cb(access, refuse_other_file, &other_file));
  const hid_t opened = H5Oopen(id, name.c_str(), access);
  if (other_file)
    found.fail(fmt::format("is a link into the file {}; name that file", quote(*other_file)));
  found.id = found.own(opened);
  return found;
}

std::string Object::text_attribute(const char* name) const {
  if (!has_attribute(name)) return {};
  const Handle attribute = own(H5Aopen(id, name, H5P_DEFAULT));
  const Handle type = own(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING ||
      H5Sget_simple_extent_npoints(own(H5Aget_space(attribute))) != 1)
    return {};
  std::vector<std::byte> bytes(H5Tget_size(type));
  check(H5Aread(attribute, type, bytes.data()));
  return take_string(type, bytes.data());
}

Numbers Object::number_attribute(const char* name) const {
  if (!has_attribute(name)) return {};
  const Handle attribute = own(H5Aopen(id, name, H5P_DEFAULT));
  const H5T_class_t kind = H5Tget_class(own(H5Aget_type(attribute)));
  const hssize_t count = H5Sget_simple_extent_npoints(own(H5Aget_space(attribute)));
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || count < 1 || count > file->size())
    fail(fmt::format("has the attribute {}, which is no number; correct it", name));
  Numbers numbers{std::vector<double>(count), kind == H5T_FLOAT};
  check(H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers.values.data()));
  return numbers;
}

std::string take_string(hid_t type, const std::byte* bytes) {
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    std::memcpy(static_cast<void*>(&text), bytes, sizeof text);
    return take_name(text);
  }
  const std::string_view padded(reinterpret_cast<const char*>(bytes), H5Tget_size(type));
  const H5T_str_t padding = H5Tget_strpad(type);
  if (padding == H5T_STR_NULLTERM) return std::string(padded.substr(0, padded.find('\0')));
  return std::string(
      padded.substr(0, padded.find_last_not_of(padding == H5T_STR_SPACEPAD ? ' ' : '\0') + 1));
}

std::string take_name(char* name) {
  const std::unique_ptr<char, decltype(&H5free_memory)> owned(name, H5free_memory);
  return name != nullptr ? name : "";
}

}  // namespace scfree::io::hdf5
