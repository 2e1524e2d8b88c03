#include "hdf5_recipe.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>
#include <sstream>
#include <vector>

#include <scfree/error.hpp>

namespace scfree::fuzz {
namespace {

/// Closes all that it was given.
class Identifiers {
 public:
  Identifiers() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }
  Identifiers(const Identifiers&) = delete;
  Identifiers& operator=(const Identifiers&) = delete;
  ~Identifiers() { std::for_each(ids_.rbegin(), ids_.rend(), H5Idec_ref); }

  hid_t operator()(hid_t id) {
    if (id < 0) throw InputError("HDF5 cannot write this");
    return ids_.emplace_back(id);
  }

 private:
  std::vector<hid_t> ids_;
};

hid_t read_type(std::istream& words) {
  const std::array types{H5T_IEEE_F32LE, H5T_IEEE_F64BE, H5T_STD_I8LE,
                         H5T_STD_I16BE,  H5T_STD_U32LE,  H5T_STD_I64LE};
  unsigned index = 0;
  words >> index;
  return types[index % types.size()];
}

void write_attribute(hid_t dataset, const std::string& line) {
  Identifiers own;
  std::istringstream words(line);
  std::string name;
  words >> name >> std::ws;
  const auto create = [&](hid_t type, hsize_t count) {
    const hid_t space = own(H5Screate_simple(1, &count, nullptr));
    return own(H5Acreate2(dataset, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  };
  if (words.peek() == '=') {
    const std::string text = line.substr(line.rfind('=') + 1);
    const hid_t type = own(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, text.size() + 1);
    H5Awrite(create(type, 1), type, text.c_str());
  } else {
    const hid_t type = read_type(words);
    const std::vector<double> numbers(std::istream_iterator<double>(words), {});
    H5Awrite(create(type, numbers.size()), H5T_NATIVE_DOUBLE, numbers.data());
  }
}

}  // namespace

std::string write_hdf5(std::string_view recipe) {
  constexpr std::size_t max_axes = 3;
  constexpr hsize_t longest = 12;
  std::istringstream lines{std::string(recipe)};
  std::string line;
  std::getline(lines, line);
  std::istringstream words(line);
  const hid_t type = read_type(words);
  std::vector<hsize_t> shape;
  std::vector<hsize_t> chunk;
  for (hsize_t extent = 0, depth = 0; shape.size() < max_axes && words >> extent >> depth;) {
    shape.push_back(std::min(extent, longest));
    chunk.push_back(std::min(depth, shape.back()));
  }

  Identifiers own;
  const hid_t access = own(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_core(access, 4096, false);
  const hid_t file = own(H5Fcreate("in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access));
  const hid_t layout = own(H5Pcreate(H5P_DATASET_CREATE));
  const int rank = static_cast<int>(shape.size());
  if (rank > 0 && std::ranges::min(chunk) > 0) H5Pset_chunk(layout, rank, chunk.data());
  const hid_t space = own(H5Screate_simple(rank, shape.data(), nullptr));
  const hid_t dataset = own(H5Dcreate2(file, "x", type, space, H5P_DEFAULT, layout, H5P_DEFAULT));
  std::vector<double> values(H5Sget_simple_extent_npoints(space));
  std::iota(values.begin(), values.end(), 0.0);
  H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  while (std::getline(lines, line)) write_attribute(dataset, line);

  H5Fflush(file, H5F_SCOPE_GLOBAL);
  std::string image(H5Fget_file_image(file, nullptr, 0), '\0');
  H5Fget_file_image(file, image.data(), image.size());
  return image;
}

}  // namespace scfree::fuzz
