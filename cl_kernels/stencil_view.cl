// How the user's function reaches the cells around its own, in each skeleton.

#if SCFREE_SKELETON == SCFREE_STREAM

// An item's cells of one plane, with the *rim* of others' cells that they read. The host defines
// their number, SCFREE_PATCH_Y by SCFREE_PATCH_X.
typedef struct {
  ScfreeCell cells[SCFREE_PATCH_Y + 2 * SCFREE_REACH_Y][SCFREE_PATCH_X + 2 * SCFREE_REACH_X];
} ScfreePatch;

#define SCFREE_AT(patch, y, x) (patch).cells[SCFREE_REACH_Y + (y)][SCFREE_REACH_X + (x)]

typedef struct {
  const ScfreePatch* planes;
  int y;
  int x;
} ScfreeView;

SCFREE_INLINE ScfreeCell scfree_read(const ScfreeView view, int z, int y, int x) {
  return SCFREE_AT(view.planes[SCFREE_REACH_Z + z], view.y + y, view.x + x);
}

#elif SCFREE_SKELETON == SCFREE_LINE

typedef struct {
  const __local ScfreeCell* cells;
  int index;
  int first;  // The cells that are in the grid.
  int last;
} ScfreeView;

SCFREE_INLINE ScfreeCell scfree_read(const ScfreeView view, int z, int y, int x) {
  return view.cells[SCFREE_CLAMP ? clamp(view.index + z, view.first, view.last) : view.index + z];
}

#else

typedef struct {
  ScfreeSweep sweep;
  ScfreeGrids grids;
  ScfreeSite site;
} ScfreeView;

SCFREE_INLINE ScfreeCell scfree_read(const ScfreeView view, int z, int y, int x) {
  const int row = scfree_within(view.site.y + y, view.sweep.extent_y);
  const int column = scfree_within(view.site.x + x, view.sweep.extent_x);
  return scfree_load_cell(view.grids, scfree_layer_start(view.sweep, view.site.z + z) +
                                          (row * view.sweep.extent_x + column));
}

#endif
