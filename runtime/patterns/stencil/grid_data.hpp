#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/borders.hpp"
#include "memory/array_data.hpp"
#include "patterns/stencil/grid_shape.hpp"
#include "recovery/saved_rows.hpp"

namespace scfree::detail {

/// This rank's slab of a grid, as arrays whose rows are layers. They have a *margin* of further
/// layers on both sides, for halos: copies of what lies beyond the slab, or beyond a periodic edge.
class GridData final : public UserData {
 public:
  /// Throws `InputError` for impossible extents. `reader` takes ranges of cells.
  GridData(Context& context, std::vector<Index> extents, Index value_bytes,
           const RowReader& reader);

  /// An *excerpt* of `whole`: only the slab `layers`, and halos for one pass of `steps` steps. The
  /// caller fills both.
  GridData(Context& context, const GridData& whole, Range layers, Index margin, Index steps);

  /// 0 unless it is an excerpt.
  Index excerpt_steps() const { return excerpt_steps_; }
  const std::vector<Index>& extents() const { return extents_; }
  const GridShape& shape() const { return shape_; }
  Index cells() const { return shape_.extents.z * shape_.layer_cells(); }
  Index value_bytes() const { return value_bytes_; }
  Index layer_bytes() const { return shape_.layer_cells() * value_bytes_; }
  const Borders& borders() const { return borders_; }
  Range slab() const { return slab_of(borders_, context().ranks.rank()); }

  ArrayData& current() const { return *current_; }
  /// Where a pass writes. It is allocated at first use.
  ArrayData& next();
  /// A pass has filled `next`.
  void advance();

  /// Whether the margins hold current halos of `layers`; and a note that they do.
  bool has_halos(Index layers, bool periodic) const {
    return layers <= halo_layers_ && (layers == 0 || periodic == periodic_halos_);
  }
  void note_halos(Index layers, bool periodic);

  Index bytes() const override { return slab().size() * layer_bytes(); }
  void fetch_all() override { current_->fetch(slab()); }
  void save(int threads) override;
  void restore() override;

  // These are collective.

  /// Moves the slab to `borders`, with a margin of at least `margin`, unless it is so already.
  void arrange(const Borders& borders, Index margin);
  void gather(Range some_cells, const std::function<void*()>& allocate) const;
  void assign(Range some_cells, const std::byte* values);

 private:
  std::unique_ptr<ArrayData> allocate(Range layers, Index margin) const;
  void check(Range some_cells) const;
  /// Brings the host up to date with this rank's part of `some_cells`, and returns that part.
  Range fetch(Range some_cells) const;
  Range layers_of(Range some_cells) const;

  std::vector<Index> extents_;
  GridShape shape_;
  Index value_bytes_;
  Borders borders_;
  Index margin_;
  std::unique_ptr<ArrayData> current_;
  std::unique_ptr<ArrayData> next_;
  Index halo_layers_ = 0;
  bool periodic_halos_ = false;
  Index excerpt_steps_ = 0;
  Borders saved_borders_;
  SavedRows saved_;
};

}  // namespace scfree::detail
