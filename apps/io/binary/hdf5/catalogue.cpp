#include "io/binary/hdf5/catalogue.hpp"

#include <algorithm>
#include <iterator>
#include <string_view>

#include <fmt/core.h>

#include "io/binary/dataset_choice.hpp"
#include "io/file/unicode.hpp"

namespace scfree::io::hdf5 {
namespace {

bool is_matlab_number(std::string_view matlab_class) {
  return matlab_class == "double" || matlab_class == "single" || matlab_class == "logical" ||
         matlab_class.starts_with("int") || matlab_class.starts_with("uint");
}

/// Why the numbers in or under `object` do not mean what they seem to, or nothing.
std::string objection_to(const Object& object) {
  if (object.has_attribute("pandas_type"))
    return "is an object of pandas, which spreads it over several arrays; save it with to_parquet";
  if (object.has_attribute("MATLAB_sparse"))
    return "is a sparse matrix of MATLAB's; save it with full()";
  if (object.has_link("data") && object.has_link("indices") && object.has_link("indptr"))
    return "is a sparse matrix; save it dense, with toarray(), or pick another array with "
           "--dataset";

  const std::string encoding = object.text_attribute("encoding-type");
  if (encoding == "categorical" || encoding.starts_with("nullable-"))
    return fmt::format("is a column of AnnData's, stored as {}; save it as floats",
                       quote(encoding));

  if (object.has_attribute("MATLAB_empty")) return "is an empty matrix";
  const std::string matlab_class = object.text_attribute("MATLAB_class");
  if (!matlab_class.empty() && matlab_class != "struct" && !is_matlab_number(matlab_class))
    return fmt::format("has MATLAB's class {}; save a matrix of numbers", quote(matlab_class));

  if (object.has_attribute("OCTAVE_NEW_FORMAT") && object.has_link("value"))
    return "is a variable in Octave's own layout; save it with csvwrite";
  return {};
}

struct Link {
  std::string path;
  bool is_external;
};

herr_t keep_link(hid_t /*group*/, const char* path, const H5L_info_t* link, void* links) {
  // A soft link is only another name for something that is listed anyway.
  if (link->type != H5L_TYPE_SOFT)
    static_cast<std::vector<Link>*>(links)->push_back({path, link->type != H5L_TYPE_HARD});
  return 0;
}

/// The paths that a user could mean. What has an objection is listed whole, so that choosing it
/// tells why it is refused.
struct Catalogue {
  std::vector<std::string> arrays;
  std::vector<std::string> axes;  ///< Coordinates of other datasets.

  explicit Catalogue(const Object& root) {
    std::vector<Link> links;
    root.check(H5Lvisit(root.id, H5_INDEX_NAME, H5_ITER_INC, keep_link, &links));
    std::string closed_group = "/";  // Its members come right after it.
    for (const auto& [path, is_external] : links) {
      const bool is_matlabs_own = path.starts_with("#refs#") || path.starts_with("#subsystem#");
      if (is_matlabs_own || path.starts_with(closed_group)) continue;
      if (is_external) {
        arrays.push_back(path);
        continue;
      }
      const Object object = root.child(path);
      if (!objection_to(object).empty()) {
        arrays.push_back(path);
        closed_group = path + '/';
      } else if (H5Iget_type(object.id) == H5I_DATASET) {
        (object.text_attribute("CLASS") == "DIMENSION_SCALE" ? axes : arrays).push_back(path);
      }
    }
  }
};

/// Opens each step of `path`, and refuses any that has an objection. Gives nothing if one is
/// missing.
std::optional<Object> follow(const Object& root, std::string_view path) {
  Object object = root.child(".");
  object.path.clear();
  while (true) {
    if (const std::string objection = objection_to(object); !objection.empty())
      object.fail(objection);
    path.remove_prefix(std::min(path.find_first_not_of('/'), path.size()));
    if (path.empty()) return object;
    const std::string name(path.substr(0, path.find('/')));
    if (!object.has_link(name.c_str())) return std::nullopt;
    object = object.child(name);
    path.remove_prefix(name.size());
  }
}

}  // namespace

Chosen find_dataset(const Object& root, const std::string& wanted) {
  std::optional<Object> found = follow(root, wanted);
  std::vector<std::string> notes;
  if (!found || H5Iget_type(found->id) != H5I_DATASET) {
    const auto [arrays, axes] = Catalogue(root);
    const std::vector<std::string>& paths = arrays.empty() ? axes : arrays;
    const std::string& path = paths[choose_dataset(*root.file, paths, wanted)];
    found = follow(root, path);
    if (!found) root.fail("is damaged: it lists a link that it does not have");
    if (!arrays.empty() && !axes.empty()) {
      notes.push_back(root.file->message(
          fmt::format("read {}, the only array that is not an axis", quote(path))));
    }
  }
  const bool is_transposed = found->has_attribute("MATLAB_class");
  return {std::move(*found), is_transposed, std::move(notes)};
}

}  // namespace scfree::io::hdf5
