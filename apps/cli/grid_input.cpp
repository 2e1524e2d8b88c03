#include "cli/grid_input.hpp"

#include <fmt/format.h>

#include <scfree/error.hpp>

#include "cli/layout.hpp"

namespace scfree::cli {
namespace {

void check_dimensions(const std::string& file, const io::GridReader& grid, int wanted) {
  const std::vector<Index> extents = grid.extents();
  if (std::ssize(extents) == wanted) return;
  const char* const advice = extents.size() == 2 ? "use scfree jacobi or scfree sobel"
                             : grid.is_picture()
                                 ? "pick one picture with --page, or use scfree heat3d"
                             : extents.size() == 3 ? "use scfree heat3d"
                                                   : "reshape it";
  throw InputError(fmt::format("{}: is a {}-D grid of {} cells, but this command takes {}-D; {}",
                               file, extents.size(), shape_text(extents), wanted, advice));
}

}  // namespace

void GridFlags::declare(Flags& flags) {
  const char* const formats = dimensions == 2 ? "2-D .npy, delimited text, PNG, JPEG, TIFF or PGM"
                                              : "3-D .npy, or a TIFF of several pages";
  flags.section("Input");
  flags.text("FILE", "", fmt::format("{}; without one, a generated example", formats), file);
  flags.text("--dataset", "NAME", "The array to read, in an .npz or HDF5 file of several", dataset);
  declare_example(flags, "SIZE", example_size);
  if (dimensions == 2) declare_delimited(flags);
  declare_picture(flags);
}

void GridFlags::declare_picture(Flags& flags) {
  flags.section("Pictures");
  flags.option("--background", "X|none", "The value behind transparent pixels and missing ones",
               [this](const std::string& given) {
                 const std::vector<double> numbers = numbers_between_commas(given);
                 picture.ignores_transparency = given == "none";
                 if (numbers.size() == 1) picture.background = numbers.front();
                 if (picture.background || picture.ignores_transparency) return;
                 throw InputError(fmt::format(
                     "--background must be a finite number or none, not \"{}\"", given));
               });
  flags.number("--band", 1, "One sample of each pixel, in place of its grey value", picture.band);
  if (dimensions == 2) flags.number("--page", 1, "One of a file's several pictures", picture.page);
}

std::vector<Index> GridFlags::example_extents() const {
  return io::parse_extents(generate.empty() ? example_size : generate, dimensions);
}

std::unique_ptr<io::GridReader> GridFlags::open(Driver& driver,
                                                const io::ExampleGrid& example) const {
  if (file.empty() && !dataset.empty()) throw InputError("--dataset needs a file");
  const std::string path = input_path(driver, file);
  std::unique_ptr<io::GridReader> input = driver.reading([&] {
    return file.empty() ? io::generate_grid(example_extents(), example)
                        : io::open_grid(path, driver.threads(), text, picture, dataset);
  });
  driver.console().notes(input->notes());
  check_dimensions(file, *input, dimensions);
  return input;
}

std::string shape_text(std::span<const Index> extents) {
  std::vector<std::string> sides;
  for (const Index extent : extents) sides.push_back(grouped(extent));
  return fmt::format("{}", fmt::join(sides, " × "));
}

}  // namespace scfree::cli
