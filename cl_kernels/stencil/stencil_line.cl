// The skeleton for one dimension. A group takes SCFREE_SEGMENT cells, halos included, through all
// the steps of a pass, from one copy in local memory to the other.

#define SCFREE_HALO (SCFREE_DEPTH * SCFREE_REACH_Z)

#define SCFREE_DECLARE_SHARED __local ScfreeCell scfree_shared[2 * SCFREE_SEGMENT];
#define SCFREE_SHARED_PARAMETERS , __local ScfreeCell* shared
#define SCFREE_SHARED_ARGUMENTS , scfree_shared

SCFREE_INLINE void scfree_sweep_tile(const ScfreeSweep sweep, const ScfreeGrids grids,
                                     uint tile SCFREE_SHARED_PARAMETERS SCFREE_USER_PARAMETERS) {
  const ScfreeLayers layers = scfree_tile_layers(sweep, tile);
  for (long begin = layers.begin; begin < layers.end; begin += SCFREE_SEGMENT - 2 * SCFREE_HALO) {
    const long origin = begin - SCFREE_HALO;
    const int own_end = min(layers.end - origin, (long)SCFREE_SEGMENT - SCFREE_HALO);
    const int first = max(-origin, 0L);
    const int last = min(sweep.extent_z - origin, (long)SCFREE_SEGMENT) - 1;

    for (int step = 0; step <= sweep.steps; ++step) {
      const int halo = (sweep.steps - step) * SCFREE_REACH_Z;
      const __local ScfreeCell* from = shared + (step + 1) % 2 * SCFREE_SEGMENT;
      __local ScfreeCell* to = shared + step % 2 * SCFREE_SEGMENT;
      SCFREE_FOR_ITEMS(int, i, SCFREE_HALO - halo, own_end + halo, SCFREE_GROUP_SIZE) {
        const ScfreeSite site = {origin + i, 0, 0, sweep.emits && step == sweep.steps};
        ScfreeCell cell =
            step == 0 ? scfree_load_cell(grids, scfree_layer_start(sweep, site.z)) : from[i];
        if (step > 0 && scfree_is_inner(site.z, sweep.extent_z, 1)) {
          const ScfreeView view = {i, first, last};
          SCFREE_UPDATE(site, from, view, cell, i >= SCFREE_HALO && i < own_end)
        }
        to[i] = cell;
        if (step == sweep.steps) scfree_store_cell(grids, site.z, cell);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
}
