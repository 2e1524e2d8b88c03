// The skeleton for two and three dimensions, which follows stencil_thread_tile.cl and
// stencil_halo.cl. A group streams along z through a tile, as a wavefront: when a plane has been
// read, each step of the pass computes one more of its own. Each item keeps its patch of every
// plane that is still needed in registers, and gets the halo through local memory. Wrong values
// creep in from the tile's sides, but only as far as its halos go. The host defines SCFREE_ROUND,
// how many wavefront steps are unrolled.

// One step of the item's cells in the middle plane of `window`, of those whose bit is in
// `changing`. On NVIDIA's GPUs it is quicker to compute all of them, and then undo the others.
// Mesa 25 miscompiles that.
SCFREE_INLINE void scfree_step(ScfreePatch* result, const ScfreeWindow* window,
                               const ScfreeSweep sweep, const ScfreeThreadTile* thread_tile, int z,
                               uint changing, bool owns_plane, bool emits SCFREE_USER_PARAMETERS) {
  const uint own = owns_plane ? changing & thread_tile->own : 0;
  SCFREE_FOR_PATCH(y, x) {
    const bool is_own = (own & SCFREE_BIT(y, x)) != 0;
    const ScfreeSite site = {z, thread_tile->y.first + y, thread_tile->x.first + x,
                             emits && is_own};
    const ScfreeView view = {y, x};
    ScfreeCell cell = window->planes[SCFREE_REACH_Z].cells[y][x];
    if (SCFREE_NVIDIA || (changing & SCFREE_BIT(y, x)) != 0)
      SCFREE_UPDATE(site, window, view, cell, is_own)
    result->cells[y][x] = cell;
  }
  SCFREE_FOR_PATCH(y, x) {
    if (SCFREE_NVIDIA && (changing & SCFREE_BIT(y, x)) == 0)
      result->cells[y][x] = window->planes[SCFREE_REACH_Z].cells[y][x];
  }
}

#define SCFREE_STEP_BIT(step) (1u << (step)*max(SCFREE_REACH_Z, 1))

// What an item keeps from one wavefront step to the next.
typedef struct {
  ScfreeWindow windows[SCFREE_DEPTH];
  int side;
  // Each step has the bit SCFREE_STEP_BIT in these.
  uint inner;    // Whether its plane is not a fixed one. The bits move on as the planes do.
  uint running;  // A short pass skips its first steps, so that only one step has code that emits.
} ScfreeWave;

// Takes `newest`, the plane at `front`, into the wave, and replaces it by the one that has been
// through every step.
SCFREE_INLINE void scfree_wavefront_step(
    ScfreePatch* newest, ScfreeWave* wave, const ScfreeSweep sweep,
    const ScfreeThreadTile* thread_tile, const ScfreeLayers layers, int front,
    bool emits SCFREE_SHARED_PARAMETERS SCFREE_USER_PARAMETERS) {
  const bool inner = scfree_is_inner(front - SCFREE_REACH_Z, sweep.extent_z, 1);
  wave->inner = SCFREE_FIXED && SCFREE_REACH_Z > 0 ? wave->inner << 1 | inner : inner ? ~0u : 0;
  const uint working = wave->inner & wave->running;
  SCFREE_FOR(step, 0, SCFREE_DEPTH) {
    const int z = front - (step + 1) * SCFREE_REACH_Z;
    ScfreeWindow* window = &wave->windows[step];
    SCFREE_FOR(i, 1, SCFREE_PLANES) window->planes[i - 1] = window->planes[i];
    SCFREE_FOR(i, 1, SCFREE_PADDED_PLANES) window->padded[i - 1] = window->padded[i];
    window->planes[SCFREE_PLANES - 1] = *newest;

    const ScfreePatch* shared = &window->planes[SCFREE_REACH_Z + SCFREE_HIGHEST_PADDED];
    wave->side = SCFREE_SIDE - wave->side;
    scfree_publish(shared, wave->side SCFREE_SHARED_NAMES);
    barrier(CLK_LOCAL_MEM_FENCE);
    scfree_add_halo(&window->padded[SCFREE_PADDED_PLANES - 1], shared,
                    wave->side SCFREE_SHARED_NAMES);
    if (SCFREE_CLAMP) {
      scfree_clamp_sides(&window->padded[SCFREE_PADDED_PLANES - 1], sweep, thread_tile);
      scfree_clamp_ends(window, z, sweep.extent_z);
    }
    const uint changing = (working & SCFREE_STEP_BIT(step)) != 0 ? thread_tile->inner : 0;
    if (SCFREE_EMITS && step == SCFREE_DEPTH - 1 && emits) {
      scfree_step(newest, window, sweep, thread_tile, z, changing, true,
                  true SCFREE_USER_ARGUMENTS);
    } else {
      const bool owns_plane = z >= layers.begin && z < layers.end;
      scfree_step(newest, window, sweep, thread_tile, z, changing, owns_plane,
                  false SCFREE_USER_ARGUMENTS);
    }
  }
}

SCFREE_INLINE void scfree_sweep_tile(const ScfreeSweep sweep, const ScfreeGrids grids,
                                     uint tile SCFREE_SHARED_PARAMETERS SCFREE_USER_PARAMETERS) {
  const ScfreeLayers layers = scfree_tile_layers(sweep, tile);
  const int halo = SCFREE_DEPTH * SCFREE_REACH_Z;
  const long layer_cells = sweep.extent_y * sweep.extent_x;
  ScfreeThreadTile thread_tile;
  scfree_thread_tile(&thread_tile, sweep, tile % sweep.columns);

  ScfreeWave wave = {0};
  wave.running = ~(SCFREE_STEP_BIT(SCFREE_DEPTH - sweep.steps) - 1);
  // A plane is read while the one before it is computed.
  ScfreePatch coming = {0};
  scfree_load_patch(&coming, grids, &thread_tile, scfree_layer_start(sweep, layers.begin - halo));
  for (int first = layers.begin - halo; first < layers.end + halo; first += SCFREE_ROUND) {
    SCFREE_FOR(in_round, 0, SCFREE_ROUND) {
      const int front = first + in_round;
      const bool own = front - halo >= layers.begin && front - halo < layers.end;
      ScfreePatch patch = coming;
      scfree_load_patch(&coming, grids, &thread_tile, scfree_layer_start(sweep, front + 1));
      scfree_wavefront_step(&patch, &wave, sweep, &thread_tile, layers, front,
                            sweep.emits && own SCFREE_SHARED_NAMES SCFREE_USER_ARGUMENTS);
      if (own) scfree_store_patch(&patch, grids, &thread_tile, (front - halo) * layer_cells);
    }
  }
}
