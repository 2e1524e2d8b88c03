// The skeleton for stencils that reach too far for the others: one step a pass, with every read
// from global memory. A tile's cells are dealt out to its columns, a group's worth at a time.

#define SCFREE_DECLARE_SHARED
#define SCFREE_SHARED_PARAMETERS
#define SCFREE_SHARED_ARGUMENTS

SCFREE_INLINE void scfree_sweep_tile(const ScfreeSweep sweep, const ScfreeGrids grids,
                                     uint tile SCFREE_USER_PARAMETERS) {
  const ScfreeLayers layers = scfree_tile_layers(sweep, tile);
  const int layer_cells = sweep.extent_y * sweep.extent_x;
  const long first = (long)layers.begin * layer_cells + tile % sweep.columns * SCFREE_GROUP_SIZE;
  const long end = (long)layers.end * layer_cells;
  SCFREE_FOR_ITEMS(long, index, first, end, sweep.columns * SCFREE_GROUP_SIZE) {
    const int in_layer = index % layer_cells;
    const ScfreeSite site = {index / layer_cells, in_layer / sweep.extent_x,
                             in_layer % sweep.extent_x, sweep.emits};
    ScfreeCell cell = scfree_load_cell(grids, index);
    if (scfree_is_inner(site.z, sweep.extent_z, 1) && scfree_is_inner(site.y, sweep.extent_y, 3) &&
        scfree_is_inner(site.x, sweep.extent_x, 2)) {
      const ScfreeView view = {sweep, site};
      SCFREE_UPDATE(site, grids, view, cell, true)
    }
    scfree_store_cell(grids, index, cell);
  }
}
