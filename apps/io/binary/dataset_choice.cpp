#include "io/binary/dataset_choice.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "io/file/unicode.hpp"
#include "io/table/column_list.hpp"

namespace scfree::io {

std::size_t choose_dataset(const InputFile& file, std::span<const std::string> names,
                           std::string_view wanted) {
  if (names.empty()) file.fail("it holds no array");
  const std::string listed = abridged(names.size(), [&](std::size_t i) { return quote(names[i]); });
  if (wanted.empty()) {
    if (names.size() == 1) return 0;
    file.fail(fmt::format("it holds {} arrays; pick one with --dataset: {}", names.size(), listed));
  }
  const auto matches = std::ranges::count(names, wanted);
  if (matches == 0)
    file.fail(fmt::format("no array is named {}; --dataset takes {}", quote(wanted), listed));
  if (matches > 1)
    file.fail(fmt::format("several arrays are named {}; save one of them alone", quote(wanted)));
  return std::ranges::find(names, wanted) - names.begin();
}

void refuse_dataset(const InputFile& file, std::string_view wanted) {
  if (wanted.empty()) return;
  file.fail(
      "--dataset picks among the arrays of an .npz or HDF5 file, and this is neither; leave it "
      "out");
}

}  // namespace scfree::io
