// How the user's function reaches the cells around its own, in each skeleton: through a
// `ScfreeCells` and a `ScfreeView`. They are apart because Mesa leaves in memory whatever a pointer
// in a struct points to.

#if SCFREE_SKELETON == SCFREE_STREAM

// An item's cells of one plane: SCFREE_PATCH_Y by SCFREE_PATCH_X, as the host defines them.
typedef struct {
  ScfreeCell cells[SCFREE_PATCH_Y][SCFREE_PATCH_X];
} ScfreePatch;

// The same with the *halo* of others' cells that they read. Only the planes from
// SCFREE_LOWEST_PADDED to SCFREE_HIGHEST_PADDED, around the one that is computed, need it.
typedef struct {
  ScfreeCell cells[SCFREE_PATCH_Y + 2 * SCFREE_REACH_Y][SCFREE_PATCH_X + 2 * SCFREE_REACH_X];
} ScfreePaddedPatch;

#define SCFREE_AT(padded, y, x) (padded).cells[SCFREE_REACH_Y + (y)][SCFREE_REACH_X + (x)]
#define SCFREE_PLANES (2 * SCFREE_REACH_Z + 1)
#define SCFREE_PADDED_PLANES (SCFREE_HIGHEST_PADDED - SCFREE_LOWEST_PADDED + 1)

// What one step reads, lowest plane first.
typedef struct {
  ScfreePatch planes[SCFREE_PLANES];
  ScfreePaddedPatch padded[SCFREE_PADDED_PLANES];
} ScfreeWindow;

typedef const ScfreeWindow* ScfreeCells;
typedef struct {
  int y;
  int x;
} ScfreeView;

SCFREE_INLINE ScfreeCell scfree_read(ScfreeCells window, const ScfreeView view, int z, int y,
                                     int x) {
  if (y == 0 && x == 0) return window->planes[SCFREE_REACH_Z + z].cells[view.y][view.x];
  // A read that the function never reaches may still be compiled, and must not leave the array.
  const int plane = clamp(z - SCFREE_LOWEST_PADDED, 0, SCFREE_PADDED_PLANES - 1);
  return SCFREE_AT(window->padded[plane], view.y + y, view.x + x);
}

#elif SCFREE_SKELETON == SCFREE_LINE

typedef const __local ScfreeCell* ScfreeCells;
typedef struct {
  int index;
  int first;  // The cells that are in the grid.
  int last;
} ScfreeView;

SCFREE_INLINE ScfreeCell scfree_read(ScfreeCells cells, const ScfreeView view, int z, int y,
                                     int x) {
  return cells[SCFREE_CLAMP ? clamp(view.index + z, view.first, view.last) : view.index + z];
}

#else

typedef const ScfreeGrids ScfreeCells;
typedef struct {
  ScfreeSweep sweep;
  ScfreeSite site;
} ScfreeView;

SCFREE_INLINE ScfreeCell scfree_read(ScfreeCells grids, const ScfreeView view, int z, int y,
                                     int x) {
  const int row = scfree_within(view.site.y + y, view.sweep.extent_y);
  const int column = scfree_within(view.site.x + x, view.sweep.extent_x);
  return scfree_load_cell(grids, scfree_layer_start(view.sweep, view.site.z + z) +
                                     (row * view.sweep.extent_x + column));
}

#endif
