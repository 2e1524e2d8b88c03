// For stencil_stream.cl: which cells of a tile are an item's, and how they move to and from the
// grid. The host defines the group's shape, SCFREE_ITEMS_Y by SCFREE_ITEMS_X.

#define SCFREE_CEIL_DIV(value, divisor) (((value) + (divisor)-1) / (divisor))
#define SCFREE_HALO_Y (SCFREE_DEPTH * SCFREE_REACH_Y)
#define SCFREE_HALO_X \
  (SCFREE_CEIL_DIV(SCFREE_DEPTH * SCFREE_REACH_X, SCFREE_PATCH_X) * SCFREE_PATCH_X)
#define SCFREE_FOR(index, begin, end) \
  SCFREE_UNROLL for (int index = (begin); index < (end); ++index)
#define SCFREE_FOR_PATCH(y, x)     \
  SCFREE_FOR(y, 0, SCFREE_PATCH_Y) \
    SCFREE_FOR(x, 0, SCFREE_PATCH_X)

// An item's place along one axis of a tile.
typedef struct {
  int first;      // The coordinate of its patch.
  int own_begin;  // The coordinates that are the tile's own.
  int own_end;
} ScfreeSpan;

// A tile needs no halo where the grid ends, unless that is periodic.
SCFREE_INLINE ScfreeSpan scfree_span(int tile, int item, int items, int patch, int halo,
                                     int extent) {
  const int size = items * patch;
  const int origin = tile * (size - 2 * halo) - (SCFREE_PERIODIC ? halo : 0);
  const bool last = !SCFREE_PERIODIC && origin + size >= extent;
  const ScfreeSpan span = {origin + item * patch, tile == 0 ? 0 : origin + halo,
                           last ? extent : min(extent, origin + size - halo)};
  return span;
}

SCFREE_INLINE bool scfree_owns(const ScfreeSpan span, int index) {
  return span.first + index >= span.own_begin && span.first + index < span.own_end;
}

// An item's place in every layer of a tile.
typedef struct {
  ScfreeSpan y;
  ScfreeSpan x;
  uint inner;                // A bit for each of its cells that is not on a fixed side,
  uint own;                  // and for each that is the tile's own.
  bool aligned;              // Whether its rows move as vectors.
  int rows[SCFREE_PATCH_Y];  // Where its cells are read from.
  int columns[SCFREE_PATCH_X];
} ScfreeThreadTile;

#define SCFREE_BIT(y, x) (1u << ((y)*SCFREE_PATCH_X + (x)))

SCFREE_INLINE void scfree_thread_tile(ScfreeThreadTile* thread_tile, const ScfreeSweep sweep,
                                      int column) {
  const int item = get_local_id(0);
  thread_tile->y = scfree_span(column / sweep.across, item / SCFREE_ITEMS_X, SCFREE_ITEMS_Y,
                               SCFREE_PATCH_Y, SCFREE_HALO_Y, sweep.extent_y);
  thread_tile->x = scfree_span(column % sweep.across, item % SCFREE_ITEMS_X, SCFREE_ITEMS_X,
                               SCFREE_PATCH_X, SCFREE_HALO_X, sweep.extent_x);
  thread_tile->inner = 0;
  thread_tile->own = 0;
  SCFREE_FOR_PATCH(y, x) {
    if (scfree_is_inner(thread_tile->y.first + y, sweep.extent_y, 3) &&
        scfree_is_inner(thread_tile->x.first + x, sweep.extent_x, 2))
      thread_tile->inner |= SCFREE_BIT(y, x);
    if (scfree_owns(thread_tile->y, y) && scfree_owns(thread_tile->x, x))
      thread_tile->own |= SCFREE_BIT(y, x);
  }
  thread_tile->aligned = sweep.extent_x % SCFREE_PATCH_X == 0;
  SCFREE_FOR(y, 0, SCFREE_PATCH_Y)
    thread_tile->rows[y] = scfree_within(thread_tile->y.first + y, sweep.extent_y) * sweep.extent_x;
  SCFREE_FOR(x, 0, SCFREE_PATCH_X)
    thread_tile->columns[x] = scfree_within(thread_tile->x.first + x, sweep.extent_x);
  if (thread_tile->aligned) thread_tile->columns[0] -= thread_tile->columns[0] % SCFREE_PATCH_X;
}

#define SCFREE_PASTE(type, count) type##count
#define SCFREE_VECTOR_OF(type, count) SCFREE_PASTE(type, count)
#define SCFREE_ROW(type)                           \
  union {                                          \
    SCFREE_VECTOR_OF(type, SCFREE_PATCH_X) vector; \
    type cells[SCFREE_PATCH_X];                    \
  }

SCFREE_INLINE void scfree_load_patch(ScfreePatch* patch, const ScfreeGrids grids,
                                     const ScfreeThreadTile* thread_tile, long layer_start) {
  if (thread_tile->aligned) {
    SCFREE_FOR(y, 0, SCFREE_PATCH_Y) {
#define SCFREE_LOAD_ROW(type, member)                                              \
  {                                                                                \
    SCFREE_ROW(type) row;                                                          \
    row.vector = *(const __global SCFREE_VECTOR_OF(                                \
        type, SCFREE_PATCH_X)*)(grids.from_##member + layer_start +                \
                                (thread_tile->rows[y] + thread_tile->columns[0])); \
    SCFREE_FOR(x, 0, SCFREE_PATCH_X) patch->cells[y][x].member = row.cells[x];     \
  }
      SCFREE_EACH_FIELD(SCFREE_LOAD_ROW)
    }
  } else {
    SCFREE_FOR_PATCH(y, x) {
      const long index = layer_start + (thread_tile->rows[y] + thread_tile->columns[x]);
      // Mesa 25 miscompiles a copy of a whole cell here.
#define SCFREE_LOAD_MEMBER(type, member) patch->cells[y][x].member = grids.from_##member[index];
      SCFREE_EACH_FIELD(SCFREE_LOAD_MEMBER)
    }
  }
}

SCFREE_INLINE void scfree_store_patch(const ScfreePatch* patch, const ScfreeGrids grids,
                                      const ScfreeThreadTile* thread_tile, long layer_start) {
  SCFREE_FOR(y, 0, SCFREE_PATCH_Y) {
    if (!scfree_owns(thread_tile->y, y) || !scfree_owns(thread_tile->x, 0)) continue;
    const long first = layer_start + (thread_tile->rows[y] + thread_tile->columns[0]);
    if (thread_tile->aligned) {
#define SCFREE_STORE_ROW(type, member)                                                           \
  {                                                                                              \
    SCFREE_ROW(type) row;                                                                        \
    SCFREE_FOR(x, 0, SCFREE_PATCH_X) row.cells[x] = patch->cells[y][x].member;                   \
    *(__global SCFREE_VECTOR_OF(type, SCFREE_PATCH_X)*)(grids.to_##member + first) = row.vector; \
  }
      SCFREE_EACH_UPDATED(SCFREE_STORE_ROW)
    } else {
      SCFREE_FOR(x, 0, SCFREE_PATCH_X) {
        if (scfree_owns(thread_tile->x, x)) scfree_store_cell(grids, first + x, patch->cells[y][x]);
      }
    }
  }
}
