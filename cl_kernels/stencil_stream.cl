// The skeleton for two and three dimensions. A group streams along z through a tile, as a
// wavefront: when a plane has been read, each step of the pass computes one more of its own. Each
// item keeps its patch of every plane that is still needed in registers, and gets the rim through
// local memory. Wrong values creep in from the tile's sides, but only as far as its halos go. The
// host defines:
//   SCFREE_ITEMS_Y, SCFREE_ITEMS_X   the group's shape
//   SCFREE_RIM_Z                     the greatest offset along z of a read from the rim, or 0
//   SCFREE_ONE_BARRIER               whether all steps exchange their rims at once, which they can
//   if
//                                    none reads the rim of its newest plane
//   SCFREE_ROUND                     the planes that one turn of the unrolled loop reads

#ifndef V_PLAIN
#define V_PLAIN 1
#endif
#ifndef V_AHEAD
#define V_AHEAD 0
#endif
#define SCFREE_PLANES (2 * SCFREE_REACH_Z + 1)
#define SCFREE_CEIL_DIV(value, divisor) (((value) + (divisor)-1) / (divisor))
#define SCFREE_HALO_Y (SCFREE_DEPTH * SCFREE_REACH_Y)
#define SCFREE_HALO_X \
  (SCFREE_CEIL_DIV(SCFREE_DEPTH * SCFREE_REACH_X, SCFREE_PATCH_X) * SCFREE_PATCH_X)
#define SCFREE_FOR(index, begin, end) \
  SCFREE_UNROLL for (int index = (begin); index < (end); ++index)
#define SCFREE_FOR_PATCH(y, x) SCFREE_FOR(y, 0, SCFREE_PATCH_Y) SCFREE_FOR(x, 0, SCFREE_PATCH_X)

// Local memory has two *sides*, which take turns, so that one barrier serves for each exchange.
// Items on the edges of the group read what lies beyond it from the padding.
#define SCFREE_PADDING                                                \
  (SCFREE_CEIL_DIV(SCFREE_REACH_Y, SCFREE_PATCH_Y) * SCFREE_ITEMS_X + \
   SCFREE_CEIL_DIV(SCFREE_REACH_X, SCFREE_PATCH_X))
#define SCFREE_PLANE (SCFREE_PATCH_Y * SCFREE_PATCH_X * SCFREE_GROUP_SIZE)
#define SCFREE_SIDE (SCFREE_PLANE * (SCFREE_ONE_BARRIER ? SCFREE_DEPTH : 1))
#define SCFREE_SHARED_ARRAY(type, member) \
  __local type scfree_shared_##member[2 * (SCFREE_SIDE + SCFREE_PADDING)];
#define SCFREE_SHARED_PARAMETER(type, member) , __local type* shared_##member
#define SCFREE_SHARED_ARGUMENT(type, member) \
  , scfree_shared_##member + SCFREE_PADDING + get_local_id(0)
#define SCFREE_SHARED_NAME(type, member) , shared_##member
#define SCFREE_SHARED_NAMES SCFREE_EACH_SIDEWAYS(SCFREE_SHARED_NAME)
#define SCFREE_DECLARE_SHARED SCFREE_EACH_SIDEWAYS(SCFREE_SHARED_ARRAY)
#define SCFREE_SHARED_PARAMETERS SCFREE_EACH_SIDEWAYS(SCFREE_SHARED_PARAMETER)
#define SCFREE_SHARED_ARGUMENTS SCFREE_EACH_SIDEWAYS(SCFREE_SHARED_ARGUMENT)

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
  bool inner;  // Whether its cells are all beyond the radius from the sides, or those are periodic.
  bool aligned;              // Whether its rows move as vectors.
  int rows[SCFREE_PATCH_Y];  // Where its cells are read from.
  int columns[SCFREE_PATCH_X];
} ScfreeSeat;

SCFREE_INLINE bool scfree_cell_is_inner(const ScfreeSweep sweep, const ScfreeSeat* seat, int y,
                                        int x) {
  return scfree_is_inner(seat->y.first + y, sweep.extent_y, 3) &&
         scfree_is_inner(seat->x.first + x, sweep.extent_x, 2);
}

// Whether the boundary has no say in `count` indices from `first` on.
SCFREE_INLINE bool scfree_clear_of_edges(int first, int count, int extent) {
  return SCFREE_PERIODIC || (first >= SCFREE_RADIUS && first + count <= extent - SCFREE_RADIUS);
}

SCFREE_INLINE void scfree_take_seat(ScfreeSeat* seat, const ScfreeSweep sweep, int column) {
  const int item = get_local_id(0);
  seat->y = scfree_span(column / sweep.across, item / SCFREE_ITEMS_X, SCFREE_ITEMS_Y,
                        SCFREE_PATCH_Y, SCFREE_HALO_Y, sweep.extent_y);
  seat->x = scfree_span(column % sweep.across, item % SCFREE_ITEMS_X, SCFREE_ITEMS_X,
                        SCFREE_PATCH_X, SCFREE_HALO_X, sweep.extent_x);
  seat->inner = (SCFREE_DIMENSIONS < 3 ||
                 scfree_clear_of_edges(seat->y.first, SCFREE_PATCH_Y, sweep.extent_y)) &&
                scfree_clear_of_edges(seat->x.first, SCFREE_PATCH_X, sweep.extent_x);
  seat->aligned = sweep.extent_x % SCFREE_PATCH_X == 0;
  SCFREE_FOR(y, 0, SCFREE_PATCH_Y)
  seat->rows[y] = scfree_within(seat->y.first + y, sweep.extent_y) * sweep.extent_x;
  SCFREE_FOR(x, 0, SCFREE_PATCH_X)
  seat->columns[x] = scfree_within(seat->x.first + x, sweep.extent_x);
  if (seat->aligned) seat->columns[0] -= seat->columns[0] % SCFREE_PATCH_X;
}

#define SCFREE_PASTE(type, count) type##count
#define SCFREE_VECTOR_OF(type, count) SCFREE_PASTE(type, count)
#define SCFREE_ROW(type)                           \
  union {                                          \
    SCFREE_VECTOR_OF(type, SCFREE_PATCH_X) vector; \
    type cells[SCFREE_PATCH_X];                    \
  }

SCFREE_INLINE void scfree_load_patch(ScfreePatch* patch, const ScfreeGrids grids,
                                     const ScfreeSeat* seat, long layer_start) {
  if (seat->aligned) {
    SCFREE_FOR(y, 0, SCFREE_PATCH_Y) {
#define SCFREE_LOAD_ROW(type, member)                                               \
  {                                                                                 \
    SCFREE_ROW(type) row;                                                           \
    row.vector = *(const __global SCFREE_VECTOR_OF(                                 \
        type, SCFREE_PATCH_X)*)(grids.from_##member + layer_start +                 \
                                (seat->rows[y] + seat->columns[0]));                \
    SCFREE_FOR(x, 0, SCFREE_PATCH_X) SCFREE_AT(*patch, y, x).member = row.cells[x]; \
  }
      SCFREE_EACH_FIELD(SCFREE_LOAD_ROW)
    }
  } else {
    SCFREE_FOR_PATCH(y, x)
    SCFREE_AT(*patch, y, x) =
        scfree_load_cell(grids, layer_start + (seat->rows[y] + seat->columns[x]));
  }
}

SCFREE_INLINE void scfree_prefetch_patch(const ScfreeGrids grids, const ScfreeSeat* seat,
                                         long layer_start) {
#define SCFREE_PREFETCH(type, member) \
  scfree_prefetch(grids.from_##member + layer_start + (seat->rows[y] + seat->columns[0]));
  SCFREE_FOR(y, 0, SCFREE_PATCH_Y) { SCFREE_EACH_FIELD(SCFREE_PREFETCH) }
}

SCFREE_INLINE void scfree_store_patch(const ScfreePatch* patch, const ScfreeGrids grids,
                                      const ScfreeSeat* seat, long layer_start) {
  SCFREE_FOR(y, 0, SCFREE_PATCH_Y) {
    if (!scfree_owns(seat->y, y) || !scfree_owns(seat->x, 0)) continue;
    const long first = layer_start + (seat->rows[y] + seat->columns[0]);
    if (seat->aligned) {
#define SCFREE_STORE_ROW(type, member)                                                           \
  {                                                                                              \
    SCFREE_ROW(type) row;                                                                        \
    SCFREE_FOR(x, 0, SCFREE_PATCH_X) row.cells[x] = SCFREE_AT(*patch, y, x).member;              \
    *(__global SCFREE_VECTOR_OF(type, SCFREE_PATCH_X)*)(grids.to_##member + first) = row.vector; \
  }
      SCFREE_EACH_UPDATED(SCFREE_STORE_ROW)
    } else {
      SCFREE_FOR(x, 0, SCFREE_PATCH_X) {
        if (scfree_owns(seat->x, x)) scfree_store_cell(grids, first + x, SCFREE_AT(*patch, y, x));
      }
    }
  }
}

// Where in local memory, from an item's own place, the cell (y, x) of its patch or its rim is.
SCFREE_INLINE int scfree_shared_offset(int y, int x) {
  const int down = (y + SCFREE_REACH_Y * SCFREE_PATCH_Y) / SCFREE_PATCH_Y - SCFREE_REACH_Y;
  const int right = (x + SCFREE_REACH_X * SCFREE_PATCH_X) / SCFREE_PATCH_X - SCFREE_REACH_X;
  const int cell = (y - down * SCFREE_PATCH_Y) * SCFREE_PATCH_X + x - right * SCFREE_PATCH_X;
  return cell * SCFREE_GROUP_SIZE + down * SCFREE_ITEMS_X + right;
}

// Shows other items the cells that are in their rims.
SCFREE_INLINE void scfree_publish(const ScfreePatch* patch, int side SCFREE_SHARED_PARAMETERS) {
  SCFREE_FOR_PATCH(y, x) {
    const bool wanted = min(y, SCFREE_PATCH_Y - 1 - y) < SCFREE_REACH_Y ||
                        min(x, SCFREE_PATCH_X - 1 - x) < SCFREE_REACH_X;
#define SCFREE_PUBLISH(type, member) \
  if (wanted) shared_##member[side + scfree_shared_offset(y, x)] = SCFREE_AT(*patch, y, x).member;
    SCFREE_EACH_SIDEWAYS(SCFREE_PUBLISH)
  }
}

SCFREE_INLINE void scfree_fetch_rim(ScfreePatch* patch, int side SCFREE_SHARED_PARAMETERS) {
  SCFREE_FOR(y, -SCFREE_REACH_Y, SCFREE_PATCH_Y + SCFREE_REACH_Y) {
    SCFREE_FOR(x, -SCFREE_REACH_X, SCFREE_PATCH_X + SCFREE_REACH_X) {
      const bool in_rim = y < 0 || y >= SCFREE_PATCH_Y || x < 0 || x >= SCFREE_PATCH_X;
#define SCFREE_FETCH(type, member) \
  if (in_rim) SCFREE_AT(*patch, y, x).member = shared_##member[side + scfree_shared_offset(y, x)];
      SCFREE_EACH_SIDEWAYS(SCFREE_FETCH)
    }
  }
}

// Gives each cell beyond the grid's sides the value of its neighbour toward the grid.
SCFREE_INLINE void scfree_clamp_sides(ScfreePatch* patch, const ScfreeSweep sweep,
                                      const ScfreeSeat* seat) {
  const int top = seat->y.first;
  const int left = seat->x.first;
  if (left < SCFREE_REACH_X || left + SCFREE_PATCH_X + SCFREE_REACH_X > sweep.extent_x) {
    SCFREE_FOR(y, -SCFREE_REACH_Y, SCFREE_PATCH_Y + SCFREE_REACH_Y) {
      SCFREE_FOR(x, 1, SCFREE_REACH_X + 1) {
        if (left - x < 0) SCFREE_AT(*patch, y, -x) = SCFREE_AT(*patch, y, 1 - x);
      }
      SCFREE_FOR(x, 1, SCFREE_PATCH_X + SCFREE_REACH_X) {
        if (left + x >= sweep.extent_x) SCFREE_AT(*patch, y, x) = SCFREE_AT(*patch, y, x - 1);
      }
    }
  }
  if (top < SCFREE_REACH_Y || top + SCFREE_PATCH_Y + SCFREE_REACH_Y > sweep.extent_y) {
    SCFREE_FOR(x, -SCFREE_REACH_X, SCFREE_PATCH_X + SCFREE_REACH_X) {
      SCFREE_FOR(y, 1, SCFREE_REACH_Y + 1) {
        if (top - y < 0) SCFREE_AT(*patch, -y, x) = SCFREE_AT(*patch, 1 - y, x);
      }
      SCFREE_FOR(y, 1, SCFREE_PATCH_Y + SCFREE_REACH_Y) {
        if (top + y >= sweep.extent_y) SCFREE_AT(*patch, y, x) = SCFREE_AT(*patch, y - 1, x);
      }
    }
  }
}

// Likewise for the planes around `z` that are beyond the grid's ends.
SCFREE_INLINE void scfree_clamp_ends(ScfreePatch* planes, int z, int extent_z) {
  if (z >= SCFREE_REACH_Z && z < extent_z - SCFREE_REACH_Z) return;
  SCFREE_FOR(i, 1, SCFREE_REACH_Z + 1) {
    if (z - i < 0) planes[SCFREE_REACH_Z - i] = planes[SCFREE_REACH_Z - i + 1];
    if (z + i >= extent_z) planes[SCFREE_REACH_Z + i] = planes[SCFREE_REACH_Z + i - 1];
  }
}

// One step of the item's cells in the middle one of `planes`. Unless it `runs`, they stay as they
// are. On a GPU it is quicker to compute every cell and then undo the few that must not change.
SCFREE_INLINE void scfree_step(ScfreePatch* result, const ScfreePatch* planes,
                               const ScfreeSweep sweep, const ScfreeSeat* seat, int z, bool runs,
                               bool plain, bool emits SCFREE_USER_PARAMETERS) {
  SCFREE_FOR_PATCH(y, x) {
    const bool inner = runs && scfree_cell_is_inner(sweep, seat, y, x);
    const ScfreeSite site = {z, seat->y.first + y, seat->x.first + x,
                             emits && inner && scfree_owns(seat->y, y) && scfree_owns(seat->x, x)};
    const ScfreeView view = {planes, y, x};
    ScfreeCell cell = SCFREE_AT(planes[SCFREE_REACH_Z], y, x);
    if (SCFREE_ON_GPU || inner) scfree_function(sweep, site, view, &cell SCFREE_USER_ARGUMENTS);
    SCFREE_AT(*result, y, x) = cell;
  }
  if (plain || (runs && seat->inner)) return;
  SCFREE_FOR_PATCH(y, x) {
    if (!runs || !scfree_cell_is_inner(sweep, seat, y, x))
      SCFREE_AT(*result, y, x) = SCFREE_AT(planes[SCFREE_REACH_Z], y, x);
  }
}

// Takes `newest`, the plane at `front`, into the wavefront, and replaces it by the one that has
// been through every step. If it is `plain`, every step runs, meets no edge, and emits nothing.
SCFREE_INLINE void scfree_advance(ScfreePatch* newest, ScfreePatch (*planes)[SCFREE_PLANES],
                                  int side, const ScfreeSweep sweep, const ScfreeSeat* seat,
                                  int front, bool plain,
                                  bool emits SCFREE_SHARED_PARAMETERS SCFREE_USER_PARAMETERS) {
  const int rimmed = SCFREE_REACH_Z + SCFREE_RIM_Z;
  SCFREE_FOR(step, 0, SCFREE_DEPTH) {
    const int z = front - (step + 1) * SCFREE_REACH_Z;
    SCFREE_FOR(i, 1, SCFREE_PLANES) planes[step][i - 1] = planes[step][i];
    planes[step][SCFREE_PLANES - 1] = *newest;
#if SCFREE_ONE_BARRIER
    scfree_fetch_rim(&planes[step][rimmed], side + step * SCFREE_PLANE SCFREE_SHARED_NAMES);
#else
    scfree_publish(&planes[step][rimmed], side SCFREE_SHARED_NAMES);
    barrier(CLK_LOCAL_MEM_FENCE);
    scfree_fetch_rim(&planes[step][rimmed], side SCFREE_SHARED_NAMES);
    side = SCFREE_SIDE - side;
#endif
    if (SCFREE_CLAMP && !plain) {
      scfree_clamp_sides(&planes[step][rimmed], sweep, seat);
      scfree_clamp_ends(planes[step], z, sweep.extent_z);
    }
    // A short pass skips its first steps, so that only one step has code that emits.
    const bool runs = step >= SCFREE_DEPTH - sweep.steps && scfree_is_inner(z, sweep.extent_z, 1);
    if (SCFREE_EMITS && step == SCFREE_DEPTH - 1 && emits) {
      scfree_step(newest, planes[step], sweep, seat, z, runs, plain, true SCFREE_USER_ARGUMENTS);
    } else {
      scfree_step(newest, planes[step], sweep, seat, z, runs, plain, false SCFREE_USER_ARGUMENTS);
    }
  }
}

// `scfree_advance`, by its quickest way. Returns the side of local memory that is next.
SCFREE_INLINE int scfree_turn(ScfreePatch* newest, ScfreePatch (*planes)[SCFREE_PLANES], int side,
                              const ScfreeSweep sweep, const ScfreeSeat* seat, int front,
                              bool emits SCFREE_SHARED_PARAMETERS SCFREE_USER_PARAMETERS) {
#if SCFREE_ONE_BARRIER
  SCFREE_FOR(step, 0, SCFREE_DEPTH) {
    scfree_publish(&planes[step][SCFREE_REACH_Z + SCFREE_RIM_Z + 1],
                   side + step * SCFREE_PLANE SCFREE_SHARED_NAMES);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int span = SCFREE_DEPTH * SCFREE_REACH_Z;
  const bool plain = V_PLAIN && seat->inner &&
                     scfree_clear_of_edges(front - span, span, sweep.extent_z) &&
                     sweep.steps == SCFREE_DEPTH && !(SCFREE_EMITS && emits);
  if (SCFREE_ON_GPU && plain) {
    scfree_advance(newest, planes, side, sweep, seat, front, true,
                   false SCFREE_SHARED_NAMES SCFREE_USER_ARGUMENTS);
    return SCFREE_SIDE - side;
  }
#endif
  scfree_advance(newest, planes, side, sweep, seat, front, false,
                 emits SCFREE_SHARED_NAMES SCFREE_USER_ARGUMENTS);
  return SCFREE_ONE_BARRIER || SCFREE_DEPTH % 2 == 1 ? SCFREE_SIDE - side : side;
}

SCFREE_INLINE void scfree_sweep_tile(const ScfreeSweep sweep, const ScfreeGrids grids,
                                     uint tile SCFREE_SHARED_PARAMETERS SCFREE_USER_PARAMETERS) {
  const ScfreeLayers layers = scfree_tile_layers(sweep, tile);
  const int halo = SCFREE_DEPTH * SCFREE_REACH_Z;
  const long layer_cells = sweep.extent_y * sweep.extent_x;
  ScfreeSeat seat;
  scfree_take_seat(&seat, sweep, tile % sweep.columns);

  ScfreePatch planes[SCFREE_DEPTH][SCFREE_PLANES] = {0};
  // A plane is read while the one before it is computed.
  ScfreePatch coming = {0};
  scfree_load_patch(&coming, grids, &seat, scfree_layer_start(sweep, layers.begin - halo));
  int side = 0;
  for (int first = layers.begin - halo; first < layers.end + halo; first += SCFREE_ROUND) {
    SCFREE_FOR(turn, 0, SCFREE_ROUND) {
      const int front = first + turn;
      const bool own = front - halo >= layers.begin && front - halo < layers.end;
      ScfreePatch patch = coming;
      scfree_load_patch(&coming, grids, &seat, scfree_layer_start(sweep, front + 1));
      if (V_AHEAD) scfree_prefetch_patch(grids, &seat, scfree_layer_start(sweep, front + V_AHEAD));
      side = scfree_turn(&patch, planes, side, sweep, &seat, front,
                         sweep.emits && own SCFREE_SHARED_NAMES SCFREE_USER_ARGUMENTS);
      if (own) scfree_store_patch(&patch, grids, &seat, (front - halo) * layer_cells);
    }
  }
}
