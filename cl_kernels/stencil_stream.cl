// The skeleton for two and three dimensions. A group streams along z through a tile, as a
// wavefront: when a plane has been read, each step of the pass computes one more of its own. Each
// item keeps its patch of every plane that is still needed in registers, and gets the rim through
// local memory. Wrong values creep in from the tile's sides, but only as far as its halos go. The
// host defines:
//   SCFREE_ITEMS_Y, SCFREE_ITEMS_X   the group's shape
//   SCFREE_RIM_Z                     the greatest offset along z of a read from the rim, or 0
//   SCFREE_ROUND                     how many turns of the wavefront are unrolled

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
#define SCFREE_SIDE (SCFREE_PATCH_Y * SCFREE_PATCH_X * SCFREE_GROUP_SIZE)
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
  uint inner;                // A bit for each of its cells that is not on a fixed side.
  bool aligned;              // Whether its rows move as vectors.
  int rows[SCFREE_PATCH_Y];  // Where its cells are read from.
  int columns[SCFREE_PATCH_X];
} ScfreeSeat;

#define SCFREE_BIT(y, x) (1u << ((y)*SCFREE_PATCH_X + (x)))

SCFREE_INLINE void scfree_take_seat(ScfreeSeat* seat, const ScfreeSweep sweep, int column) {
  const int item = get_local_id(0);
  seat->y = scfree_span(column / sweep.across, item / SCFREE_ITEMS_X, SCFREE_ITEMS_Y,
                        SCFREE_PATCH_Y, SCFREE_HALO_Y, sweep.extent_y);
  seat->x = scfree_span(column % sweep.across, item % SCFREE_ITEMS_X, SCFREE_ITEMS_X,
                        SCFREE_PATCH_X, SCFREE_HALO_X, sweep.extent_x);
  seat->inner = 0;
  SCFREE_FOR_PATCH(y, x) {
    if (scfree_is_inner(seat->y.first + y, sweep.extent_y, 3) &&
        scfree_is_inner(seat->x.first + x, sweep.extent_x, 2))
      seat->inner |= SCFREE_BIT(y, x);
  }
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

// Fills the patch's rim. Every item calls it, each time with the other `side` of local memory.
SCFREE_INLINE void scfree_exchange_rim(ScfreePatch* patch, int side SCFREE_SHARED_PARAMETERS) {
  SCFREE_FOR_PATCH(y, x) {
    const bool wanted = min(y, SCFREE_PATCH_Y - 1 - y) < SCFREE_REACH_Y ||
                        min(x, SCFREE_PATCH_X - 1 - x) < SCFREE_REACH_X;
#define SCFREE_PUBLISH(type, member) \
  if (wanted) shared_##member[side + scfree_shared_offset(y, x)] = SCFREE_AT(*patch, y, x).member;
    SCFREE_EACH_SIDEWAYS(SCFREE_PUBLISH)
  }
  barrier(CLK_LOCAL_MEM_FENCE);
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

// One step of the item's cells in the middle one of `planes`, of those whose bit is in `changing`.
// On a GPU it is quicker to compute all of them, and then undo the others.
SCFREE_INLINE void scfree_step(ScfreePatch* result, const ScfreePatch* planes,
                               const ScfreeSweep sweep, const ScfreeSeat* seat, int z,
                               uint changing, bool emits SCFREE_USER_PARAMETERS) {
  SCFREE_FOR_PATCH(y, x) {
    const bool changes = (changing & SCFREE_BIT(y, x)) != 0;
    const ScfreeSite site = {
        z, seat->y.first + y, seat->x.first + x,
        emits && changes && scfree_owns(seat->y, y) && scfree_owns(seat->x, x)};
    const ScfreeView view = {planes, y, x};
    ScfreeCell cell = SCFREE_AT(planes[SCFREE_REACH_Z], y, x);
    if (SCFREE_ON_GPU || changes) scfree_function(sweep, site, view, &cell SCFREE_USER_ARGUMENTS);
    SCFREE_AT(*result, y, x) = cell;
  }
  if (changing == SCFREE_BIT(SCFREE_PATCH_Y, 0) - 1) return;
  SCFREE_FOR_PATCH(y, x) {
    if ((changing & SCFREE_BIT(y, x)) == 0)
      SCFREE_AT(*result, y, x) = SCFREE_AT(planes[SCFREE_REACH_Z], y, x);
  }
}

// What an item keeps from one turn of the wavefront to the next.
typedef struct {
  ScfreePatch planes[SCFREE_DEPTH][SCFREE_PLANES];  // What each step reads.
  int side;
  uint inner;  // Bit i: whether the plane i before that of the first step is not a fixed one.
} ScfreeWave;

// Takes `newest`, the plane at `front`, into the wave, and replaces it by the one that has been
// through every step.
SCFREE_INLINE void scfree_turn(ScfreePatch* newest, ScfreeWave* wave, const ScfreeSweep sweep,
                               const ScfreeSeat* seat, int front,
                               bool emits SCFREE_SHARED_PARAMETERS SCFREE_USER_PARAMETERS) {
  const int rimmed = SCFREE_REACH_Z + SCFREE_RIM_Z;
  wave->inner = wave->inner << 1 | scfree_is_inner(front - SCFREE_REACH_Z, sweep.extent_z, 1);
  SCFREE_FOR(step, 0, SCFREE_DEPTH) {
    const int z = front - (step + 1) * SCFREE_REACH_Z;
    ScfreePatch* planes = wave->planes[step];
    SCFREE_FOR(i, 1, SCFREE_PLANES) planes[i - 1] = planes[i];
    planes[SCFREE_PLANES - 1] = *newest;
    wave->side = SCFREE_SIDE - wave->side;
    scfree_exchange_rim(&planes[rimmed], wave->side SCFREE_SHARED_NAMES);
    if (SCFREE_CLAMP) {
      scfree_clamp_sides(&planes[rimmed], sweep, seat);
      scfree_clamp_ends(planes, z, sweep.extent_z);
    }
    // A short pass skips its first steps, so that only one step has code that emits.
    const bool runs = step >= SCFREE_DEPTH - sweep.steps;
    const bool inner = !SCFREE_FIXED || (wave->inner & 1u << step * SCFREE_REACH_Z) != 0;
    const uint changing = runs & inner ? seat->inner : 0;
    if (SCFREE_EMITS && step == SCFREE_DEPTH - 1 && emits) {
      scfree_step(newest, planes, sweep, seat, z, changing, true SCFREE_USER_ARGUMENTS);
    } else {
      scfree_step(newest, planes, sweep, seat, z, changing, false SCFREE_USER_ARGUMENTS);
    }
  }
}

SCFREE_INLINE void scfree_sweep_tile(const ScfreeSweep sweep, const ScfreeGrids grids,
                                     uint tile SCFREE_SHARED_PARAMETERS SCFREE_USER_PARAMETERS) {
  const ScfreeLayers layers = scfree_tile_layers(sweep, tile);
  const int halo = SCFREE_DEPTH * SCFREE_REACH_Z;
  const long layer_cells = sweep.extent_y * sweep.extent_x;
  ScfreeSeat seat;
  scfree_take_seat(&seat, sweep, tile % sweep.columns);

  ScfreeWave wave = {0};
  // A plane is read while the one before it is computed.
  ScfreePatch coming = {0};
  scfree_load_patch(&coming, grids, &seat, scfree_layer_start(sweep, layers.begin - halo));
  for (int first = layers.begin - halo; first < layers.end + halo; first += SCFREE_ROUND) {
    SCFREE_FOR(turn, 0, SCFREE_ROUND) {
      const int front = first + turn;
      const bool own = front - halo >= layers.begin && front - halo < layers.end;
      ScfreePatch patch = coming;
      scfree_load_patch(&coming, grids, &seat, scfree_layer_start(sweep, front + 1));
      scfree_turn(&patch, &wave, sweep, &seat, front,
                  sweep.emits && own SCFREE_SHARED_NAMES SCFREE_USER_ARGUMENTS);
      if (own) scfree_store_patch(&patch, grids, &seat, (front - halo) * layer_cells);
    }
  }
}
