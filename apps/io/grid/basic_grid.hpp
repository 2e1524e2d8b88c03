#pragma once

#include <functional>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <scfree/error.hpp>

#include "io/grid/grid_reader.hpp"
#include "io/table/table_messages.hpp"

namespace scfree::io {

inline std::int64_t cells_in(std::span<const std::int64_t> extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

/// What a reader knows once its file is open.
struct GridFacts {
  std::vector<std::int64_t> extents;
  std::vector<std::string> notes;
  bool holds_f32 = false;
  bool is_picture = false;
};

/// The part of a reader that is the same for every format. `Cells` is the rest: it has
/// `read(first_cell, values)` for both precisions, and is asked only for runs inside the grid.
template <class Cells>
class BasicGrid final : public GridReader {
 public:
  BasicGrid(GridFacts facts, Cells cells) : facts_(std::move(facts)), cells_(std::move(cells)) {}

  std::vector<std::int64_t> extents() const override { return facts_.extents; }
  bool holds_f32() const override { return facts_.holds_f32; }
  bool is_picture() const override { return facts_.is_picture; }
  std::vector<std::string> notes() const override { return facts_.notes; }

  void read(std::int64_t first_cell, std::span<float> values) const override {
    read_run(first_cell, values);
  }
  void read(std::int64_t first_cell, std::span<double> values) const override {
    read_run(first_cell, values);
  }

 private:
  template <class T>
  void read_run(std::int64_t first_cell, std::span<T> values) const {
    if (first_cell < 0 || std::ssize(values) > cells_in(facts_.extents) - first_cell) {
      throw Error(fmt::format("a grid of {} does not have {} from cell {}",
                              fmt::join(facts_.extents, " x "),
                              count_of(std::ssize(values), "value"), first_cell));
    }
    if (!values.empty()) cells_.read(first_cell, values);
  }

  GridFacts facts_;
  Cells cells_;
};

template <class Cells>
std::unique_ptr<GridReader> make_grid(GridFacts facts, Cells cells) {
  return std::make_unique<BasicGrid<Cells>>(std::move(facts), std::move(cells));
}

}  // namespace scfree::io
