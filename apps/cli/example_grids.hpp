// What the drivers on grids run on when they are given no file.
#pragma once

#include "io/grid/generated_grid.hpp"

namespace scfree::cli {

extern const io::ExampleGrid example_plate;
/// Its middle layer cuts through every part.
extern const io::ExampleGrid example_block;
extern const io::ExampleGrid example_chip_temperature;
/// In watts a cell, so that the chip draws about the same at any size.
extern const io::ExampleGrid example_chip_power;
extern const io::ExampleGrid example_picture;

}  // namespace scfree::cli
