// Terms are cut into pieces that the products can work on with full vectors.
//
// A strip is one vector's width of a whole term's last axis. Once that axis is multiplied, the
// lanes are independent, and every other axis is a product of numbers with full vectors.
//
// A slice is a term's tensor after one column of a matrix has removed an axis, the pivot. A reduced
// term has a slice for each column of U on its axis of least rank. A whole term has one for each
// column that its strips leave over. Slices of several terms are stacked, so that one pass over the
// tensor makes them all, and one pass over the result adds them all.
#include "solvers/tensor/transform_cpu.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <array>
#include <bit>
#include <new>
#include <utility>
#include <vector>

#include "solvers/tensor/product_cpu.hpp"
#include "solvers/tuned/sizes.hpp"

namespace scfree::tensor {
namespace {

/// Enough to hide the passes over the tensor and the result.
constexpr Index stacked_slices = 24;
constexpr int no_pivot = -1;

/// Aligned memory that only grows.
class Buffer {
 public:
  double* with_room(Index count) {
    if (count > capacity_) {
      auto larger = hwy::AllocateAligned<double>(count);
      if (!larger) throw std::bad_alloc();
      values_ = std::move(larger);
      capacity_ = count;
    }
    return values_.get();
  }
  double* data() const { return values_.get(); }

 private:
  hwy::AlignedFreeUniquePtr<double[]> values_;
  Index capacity_ = 0;
};

/// What a thread keeps between calls. The last axis of every tensor here is padded to whole
/// vectors.
struct Scratch {
  Buffer corner;     ///< With zeros behind it, and no padding.
  Buffer tensor;     ///< With the pivot first, if that is the last axis.
  Buffer sum;        ///< Of the terms so far.
  Buffer margin;     ///< The sum of the whole terms' slices.
  Buffer stack;      ///< Of strips or slices.
  Buffer shrinking;  ///< The columns that make the stack.
  Buffer growing;    ///< The rows that take it to the sum.
  Buffer matrix;     ///< A padded copy, for a product along the last axis.
  std::array<Buffer, 2> stages;
  std::array<std::vector<const Term*>, max_dimensions> reduced;  ///< By pivot.
  std::vector<const Term*> whole;
};

/// The multiplications that take a term's slices along their axes.
class Steps {
 public:
  struct Step {
    int axis;
    MatrixView matrix;
  };

  void push_back(const Step& step) { steps_[count_++] = step; }
  std::span<const Step> all() const { return {steps_.data(), count_}; }

 private:
  std::array<Step, 2 * (max_dimensions - 1)> steps_;
  std::size_t count_ = 0;
};

class Summation {
 public:
  Summation(const Shape& shape, const double* factors, Scratch& scratch)
      : edge_(shape.edge),
        last_(shape.dimensions - 1),
        lines_(power(last_)),
        pitch_(tuned::round_up(edge_, unit_.lanes)),
        slice_size_(power(last_ - 1) * pitch_),
        factors_(factors),
        scratch_(&scratch) {}

  void run(std::span<const Term> terms, const double* tensors, double* result) {
    std::fill_n(scratch_->sum.with_room(lines_ * pitch_), lines_ * pitch_, 0);
    while (!terms.empty() && terms.front().weight != 0) {
      tensor_ = tensors + terms.front().tensor * lines_ * edge_;
      if (terms.front().corner != 0) take_corner(terms.front().corner - 1);
      terms = terms.subspan(sort(terms));
      add_sorted();
    }
    unit_.unpad({scratch_->sum.data(), lines_, edge_, pitch_}, result);
  }

 private:
  using Terms = std::span<const Term* const>;

  void add_sorted() {
    const auto& reduced = scratch_->reduced;
    const bool has_margin = !scratch_->whole.empty() && margin_columns() > 0;
    if (std::any_of(reduced.begin(), reduced.begin() + last_,
                    [](const auto& list) { return !list.empty(); }))
      copy_tensor();
    for (int pivot = 0; pivot < last_; ++pivot) add_reduced(pivot);
    if (has_margin || !reduced[last_].empty()) transpose_tensor();
    add_reduced(last_);
    add_strips();
    if (has_margin) add_margin();
  }

  Index power(int exponent) const {
    Index product = 1;
    for (int i = 0; i < exponent; ++i) product *= edge_;
    return product;
  }
  Index vectors_in(Index count) const { return (count + unit_.lanes - 1) >> lane_bits_; }
  Index margin_columns() const { return edge_ & (unit_.lanes - 1); }

  MatrixView h(const Term& term, int axis) const {
    return {factors_ + term.factors[axis] * factor_columns(edge_), edge_, edge_, edge_};
  }
  MatrixView u(const Term& term, int axis) const {
    return {h(term, axis).values + edge_ * edge_, edge_, term.ranks[axis], max_rank(edge_)};
  }
  MatrixView v(const Term& term, int axis) const {
    return {u(term, axis).values + edge_ * max_rank(edge_), term.ranks[axis], edge_, edge_};
  }

  /// Sorts the leading terms that have one tensor and corner, and returns how many those are.
  std::size_t sort(std::span<const Term> terms) {
    scratch_->whole.clear();
    for (auto& list : scratch_->reduced) list.clear();
    for (const Term& term : terms) {
      if (term.weight == 0 || term.tensor != terms[0].tensor || term.corner != terms[0].corner)
        return &term - terms.data();
      int pivot = no_pivot;
      for (int axis = 0; axis <= last_; ++axis) {
        if (term.ranks[axis] == 0) continue;
        if (pivot == no_pivot || term.ranks[axis] < term.ranks[pivot]) pivot = axis;
      }
      (pivot == no_pivot ? scratch_->whole : scratch_->reduced[pivot]).push_back(&term);
    }
    return terms.size();
  }

  void take_corner(int upper_halves) {
    double* corner = scratch_->corner.with_room(lines_ * edge_);
    if (!std::exchange(has_zeros_, true)) std::fill_n(corner, lines_ * edge_, 0);
    const double* from = tensor_;
    for (int bit = 0; bit <= last_; ++bit)
      from += (upper_halves >> bit & 1) * (edge_ / 2) * power(bit);
    const Index half = (edge_ + 1) / 2;
    for (Index i = 0; i < (last_ == 3 ? half : 1); ++i) {
      for (Index j = 0; j < half; ++j) {
        for (Index k = 0; k < half; ++k) {
          const Index line = ((i * edge_ + j) * edge_ + k) * edge_;
          std::copy_n(from + line, half, corner + line);
        }
      }
    }
    tensor_ = corner;
  }

  void copy_tensor() {
    unit_.pad({tensor_, lines_, edge_, edge_}, 1, scratch_->tensor.with_room(lines_ * pitch_),
              pitch_);
  }

  void transpose_tensor() {
    double* transposed = scratch_->tensor.with_room(edge_ * slice_size_);
    const double* plane = tensor_;
    for (Index start = 0; start < slice_size_; start += pitch_, plane += edge_ * edge_) {
      for (Index j = 0; j < edge_; ++j) {
        double* row = transposed + j * slice_size_ + start;
        for (Index i = 0; i < pitch_; ++i) row[i] = i < edge_ ? plane[i * edge_ + j] : 0;
      }
    }
  }

  void add_strips() {
    struct Strip {
      const Term* term;
      Index column;
    };
    const Index lanes = unit_.lanes;
    const Index per_term = edge_ >> lane_bits_;
    const Index strips = per_term * std::ssize(scratch_->whole);
    const Index width = unit_.tile_vectors * lanes;
    double* columns = scratch_->shrinking.with_room(edge_ * width);
    double* stack = scratch_->stack.with_room(lines_ * width);
    for (Index first = 0; first < strips; first += unit_.tile_vectors) {
      const Index count = std::min(unit_.tile_vectors, strips - first);
      for (Index i = 0; i < count; ++i) {
        const Term& term = *scratch_->whole[(first + i) / per_term];
        const Index column = (first + i) % per_term * lanes;
        unit_.pad({h(term, last_).values + column, edge_, lanes, edge_}, term.weight,
                  columns + i * lanes, width);
      }
      unit_.multiply({.rows = lines_,
                      .vectors = count,
                      .depth = edge_,
                      .left = {tensor_, edge_, 1},
                      .right = {columns, width},
                      .out = {stack, lanes, lines_ * lanes}});
      for (Index i = 0; i < count; ++i)
        add_strip(*scratch_->whole[(first + i) / per_term], (first + i) % per_term * lanes,
                  stack + i * lines_ * lanes);
    }
  }

  /// Each product is along the first axis, which it moves behind the others.
  void add_strip(const Term& term, Index column, double* strip) {
    const Index lanes = unit_.lanes;
    const Index rest = power(last_ - 1);
    double* spare = scratch_->stages[0].with_room(lines_ * lanes);
    for (int axis = 0; axis < last_; ++axis) {
      const bool final = axis == last_ - 1;
      unit_.multiply(
          {.rows = edge_,
           .vectors = rest,
           .depth = edge_,
           .left = {h(term, axis).values, 1, edge_},
           .right = {strip, rest * lanes},
           .out = final ? Product::Out{scratch_->sum.data() + column, pitch_, edge_ * pitch_}
                        : Product::Out{spare, lanes, edge_ * lanes},
           .add = final});
      std::swap(strip, spare);
    }
  }

  void add_margin() {
    const Index columns = margin_columns();
    const Index first = edge_ - columns;
    double* margin = scratch_->margin.with_room(columns * slice_size_);
    std::fill_n(margin, columns * slice_size_, 0);
    const auto columns_of = [&](const Term& term) {
      return MatrixView{h(term, last_).values + first, edge_, columns, edge_};
    };
    for (Terms terms = scratch_->whole; !terms.empty();) {
      const Terms stacked = stack_slices(terms, last_, columns_of);
      const double* slices = scratch_->stack.data();
      for (const Term* term : stacked) {
        transform_slices(steps_of(*term, last_), columns, slices, margin, true);
        slices += columns * slice_size_;
      }
      terms = terms.subspan(stacked.size());
    }
    double* line = scratch_->sum.data() + first;
    for (Index start = 0; start < slice_size_; start += pitch_) {
      for (Index i = 0; i < edge_; ++i, line += pitch_) {
        for (Index j = 0; j < columns; ++j) line[j] += margin[j * slice_size_ + start + i];
      }
    }
  }

  void add_reduced(int pivot) {
    for (Terms terms = scratch_->reduced[pivot]; !terms.empty();) {
      const Terms stacked =
          stack_slices(terms, pivot, [&](const Term& term) { return u(term, pivot); });
      double* rows = scratch_->growing.with_room(max_slices() * pitch_);
      Index count = 0;
      for (const Term* term : stacked) {
        double* slices = scratch_->stack.data() + count * slice_size_;
        transform_slices(steps_of(*term, pivot), term->ranks[pivot], slices, slices, false);
        unit_.pad(v(*term, pivot), 1, rows + count * pitch_, pitch_);
        count += term->ranks[pivot];
      }
      grow_stack(pivot, count);
      terms = terms.subspan(stacked.size());
    }
  }

  Index max_slices() const { return std::max<Index>(stacked_slices, max_rank(edge_)); }

  /// Makes the weighted slices of as many terms as fit in the stack, and returns those terms.
  template <class ColumnsOf>
  Terms stack_slices(Terms terms, int pivot, const ColumnsOf& columns_of) {
    double* weighted = scratch_->shrinking.with_room(max_slices() * edge_);
    Index count = 0;
    std::size_t taken = 0;
    for (; taken < terms.size(); ++taken) {
      const MatrixView matrix = columns_of(*terms[taken]);
      if (count + matrix.columns > max_slices()) break;
      const double weight = terms[taken]->weight;
      for (Index q = 0; q < matrix.columns; ++q, ++count) {
        for (Index j = 0; j < edge_; ++j)
          weighted[count * edge_ + j] = weight * matrix.values[j * matrix.pitch + q];
      }
    }
    const int place = pivot == last_ ? 0 : pivot;
    const Index inner = power(last_ - 1 - place) * pitch_;
    unit_.multiply({.batches = power(place),
                    .rows = count,
                    .vectors = vectors_in(inner),
                    .depth = edge_,
                    .left = {weighted, edge_, 1},
                    .right = {scratch_->tensor.data(), inner, edge_ * inner},
                    .out = {scratch_->stack.with_room(max_slices() * slice_size_), slice_size_,
                            unit_.lanes, inner}});
    return terms.first(taken);
  }

  /// Adds each of `count` slices, times its row of V along the pivot, to the sum.
  void grow_stack(int pivot, Index count) {
    const double* stack = scratch_->stack.data();
    const double* rows = scratch_->growing.data();
    double* sum = scratch_->sum.data();
    if (pivot == last_) {
      unit_.multiply({.batches = power(last_ - 1),
                      .rows = edge_,
                      .vectors = vectors_in(edge_),
                      .depth = count,
                      .left = {stack, 1, slice_size_, pitch_},
                      .right = {rows, pitch_},
                      .out = {sum, pitch_, unit_.lanes, edge_ * pitch_},
                      .add = true});
      return;
    }
    const Index inner = power(last_ - 1 - pivot) * pitch_;
    unit_.multiply({.batches = power(pivot),
                    .rows = edge_,
                    .vectors = vectors_in(inner),
                    .depth = count,
                    .left = {rows, 1, pitch_},
                    .right = {stack, slice_size_, inner},
                    .out = {sum, inner, unit_.lanes, edge_ * inner},
                    .add = true});
  }

  /// Shrinks, multiplies the whole axes while the slices are small, and grows.
  Steps steps_of(const Term& term, int pivot) const {
    const auto axis_at = [&](int place) { return place < pivot ? place : place + 1; };
    Steps steps;
    for (int place = 0; place < last_; ++place) {
      if (term.ranks[axis_at(place)] > 0) steps.push_back({place, u(term, axis_at(place))});
    }
    for (int place = last_ - 1; place >= 0; --place) {
      if (term.ranks[axis_at(place)] == 0) steps.push_back({place, h(term, axis_at(place))});
    }
    for (int place = last_ - 1; place >= 0; --place) {
      if (term.ranks[axis_at(place)] > 0) steps.push_back({place, v(term, axis_at(place))});
    }
    return steps;
  }

  /// `to` may be `from`, as there are at least two steps.
  void transform_slices(const Steps& steps, Index count, const double* from, double* to, bool add) {
    std::array<Index, max_dimensions - 1> extents{edge_, edge_, edge_};
    Index pitch = pitch_;
    int stage = 0;
    for (const auto& step : steps.all()) {
      const auto& [axis, matrix] = step;
      const bool final = &step == &steps.all().back();
      double* out = final ? to : scratch_->stages[stage ^= 1].with_room(count * slice_size_);
      Index outer = count;
      for (int before = 0; before < axis; ++before) outer *= extents[before];
      if (axis == last_ - 1) {
        const Index vectors = vectors_in(matrix.columns);
        const Index new_pitch = vectors * unit_.lanes;
        double* padded = scratch_->matrix.with_room(edge_ * pitch_);
        unit_.pad(matrix, 1, padded, new_pitch);
        unit_.multiply({.rows = outer,
                        .vectors = vectors,
                        .depth = matrix.rows,
                        .left = {from, pitch, 1},
                        .right = {padded, new_pitch},
                        .out = {out, new_pitch, unit_.lanes},
                        .add = final && add});
        pitch = new_pitch;
      } else {
        Index inner = pitch;
        for (int after = axis + 1; after < last_ - 1; ++after) inner *= extents[after];
        unit_.multiply({.batches = outer,
                        .rows = matrix.columns,
                        .vectors = vectors_in(inner),
                        .depth = matrix.rows,
                        .left = {matrix.values, 1, matrix.pitch},
                        .right = {from, inner, matrix.rows * inner},
                        .out = {out, inner, unit_.lanes, matrix.columns * inner},
                        .add = final && add});
      }
      extents[axis] = matrix.columns;
      from = out;
    }
  }

  VectorUnit unit_ = best_vector_unit();
  int lane_bits_ = std::countr_zero(static_cast<unsigned>(unit_.lanes));
  Index edge_;
  int last_;          // The last axis.
  Index lines_;       // Along the last axis, in a tensor.
  Index pitch_;       // Of a padded line.
  Index slice_size_;  // With its padding.
  const double* tensor_ = nullptr;
  bool has_zeros_ = false;  // In the scratch for corners.
  const double* factors_;
  Scratch* scratch_;
};

}  // namespace

void transform_on_cpu(const Shape& shape, std::span<const Term> terms, const double* tensors,
                      const double* factors, double* result) {
  thread_local Scratch scratch;
  Summation(shape, factors, scratch).run(terms, tensors, result);
}

}  // namespace scfree::tensor
