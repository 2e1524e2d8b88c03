// For stencil_stream.cl: how an item gets the cells around its own, from other items and from
// beyond a clamped edge.

// Local memory has two *sides*, which take turns, so that one barrier serves for each exchange.
// Items on the edges of the group read what lies beyond it from padding, which also keeps them out
// of the side that is being written.
#define SCFREE_PADDING                                                \
  (SCFREE_CEIL_DIV(SCFREE_REACH_Y, SCFREE_PATCH_Y) * SCFREE_ITEMS_X + \
   SCFREE_CEIL_DIV(SCFREE_REACH_X, SCFREE_PATCH_X))
#define SCFREE_SIDE (SCFREE_PATCH_Y * SCFREE_PATCH_X * SCFREE_GROUP_SIZE + SCFREE_PADDING)
#define SCFREE_SHARED_ARRAY(type, member) \
  __local type scfree_shared_##member[SCFREE_PADDING + 2 * SCFREE_SIDE];
#define SCFREE_SHARED_PARAMETER(type, member) , __local type* shared_##member
#define SCFREE_SHARED_ARGUMENT(type, member) \
  , scfree_shared_##member + SCFREE_PADDING + get_local_id(0)
#define SCFREE_SHARED_NAME(type, member) , shared_##member
#define SCFREE_SHARED_NAMES SCFREE_EACH_SIDEWAYS(SCFREE_SHARED_NAME)
#define SCFREE_DECLARE_SHARED SCFREE_EACH_SIDEWAYS(SCFREE_SHARED_ARRAY)
#define SCFREE_SHARED_PARAMETERS SCFREE_EACH_SIDEWAYS(SCFREE_SHARED_PARAMETER)
#define SCFREE_SHARED_ARGUMENTS SCFREE_EACH_SIDEWAYS(SCFREE_SHARED_ARGUMENT)

// Where in local memory, from an item's own place, the cell (y, x) of its patch or its halo is.
SCFREE_INLINE int scfree_shared_offset(int y, int x) {
  const int down = (y + SCFREE_REACH_Y * SCFREE_PATCH_Y) / SCFREE_PATCH_Y - SCFREE_REACH_Y;
  const int right = (x + SCFREE_REACH_X * SCFREE_PATCH_X) / SCFREE_PATCH_X - SCFREE_REACH_X;
  const int cell = (y - down * SCFREE_PATCH_Y) * SCFREE_PATCH_X + x - right * SCFREE_PATCH_X;
  return cell * SCFREE_GROUP_SIZE + down * SCFREE_ITEMS_X + right;
}

// Shows other items the cells that are in their halos. A barrier must follow.
SCFREE_INLINE void scfree_publish(const ScfreePatch* patch, int side SCFREE_SHARED_PARAMETERS) {
  SCFREE_FOR_PATCH(y, x) {
    const bool wanted = min(y, SCFREE_PATCH_Y - 1 - y) < SCFREE_REACH_Y ||
                        min(x, SCFREE_PATCH_X - 1 - x) < SCFREE_REACH_X;
#define SCFREE_PUBLISH(type, member) \
  if (wanted) shared_##member[side + scfree_shared_offset(y, x)] = patch->cells[y][x].member;
    SCFREE_EACH_SIDEWAYS(SCFREE_PUBLISH)
  }
}

SCFREE_INLINE void scfree_add_halo(ScfreePaddedPatch* padded, const ScfreePatch* patch,
                                   int side SCFREE_SHARED_PARAMETERS) {
  SCFREE_FOR(y, -SCFREE_REACH_Y, SCFREE_PATCH_Y + SCFREE_REACH_Y) {
    SCFREE_FOR(x, -SCFREE_REACH_X, SCFREE_PATCH_X + SCFREE_REACH_X) {
#define SCFREE_FETCH(type, member) \
  SCFREE_AT(*padded, y, x).member = shared_##member[side + scfree_shared_offset(y, x)];
      SCFREE_EACH_SIDEWAYS(SCFREE_FETCH)
    }
  }
  SCFREE_FOR_PATCH(y, x) SCFREE_AT(*padded, y, x) = patch->cells[y][x];
}

// Gives each cell beyond the grid's sides the value of its neighbour toward the grid.
SCFREE_INLINE void scfree_clamp_sides(ScfreePaddedPatch* padded, const ScfreeSweep sweep,
                                      const ScfreeThreadTile* thread_tile) {
  const int top = thread_tile->y.first;
  const int left = thread_tile->x.first;
  if (left < SCFREE_REACH_X || left + SCFREE_PATCH_X + SCFREE_REACH_X > sweep.extent_x) {
    SCFREE_FOR(y, -SCFREE_REACH_Y, SCFREE_PATCH_Y + SCFREE_REACH_Y) {
      SCFREE_FOR(x, 1, SCFREE_REACH_X + 1) {
        if (left - x < 0) SCFREE_AT(*padded, y, -x) = SCFREE_AT(*padded, y, 1 - x);
      }
      SCFREE_FOR(x, 1, SCFREE_PATCH_X + SCFREE_REACH_X) {
        if (left + x >= sweep.extent_x) SCFREE_AT(*padded, y, x) = SCFREE_AT(*padded, y, x - 1);
      }
    }
  }
  if (top < SCFREE_REACH_Y || top + SCFREE_PATCH_Y + SCFREE_REACH_Y > sweep.extent_y) {
    SCFREE_FOR(x, -SCFREE_REACH_X, SCFREE_PATCH_X + SCFREE_REACH_X) {
      SCFREE_FOR(y, 1, SCFREE_REACH_Y + 1) {
        if (top - y < 0) SCFREE_AT(*padded, -y, x) = SCFREE_AT(*padded, 1 - y, x);
      }
      SCFREE_FOR(y, 1, SCFREE_PATCH_Y + SCFREE_REACH_Y) {
        if (top + y >= sweep.extent_y) SCFREE_AT(*padded, y, x) = SCFREE_AT(*padded, y - 1, x);
      }
    }
  }
}

// Likewise for the planes around `z` that are beyond the grid's ends.
SCFREE_INLINE void scfree_clamp_ends(ScfreeWindow* window, int z, int extent_z) {
  if (z >= SCFREE_REACH_Z && z < extent_z - SCFREE_REACH_Z) return;
  ScfreePatch* planes = window->planes + SCFREE_REACH_Z;
  ScfreePaddedPatch* padded = window->padded - SCFREE_LOWEST_PADDED;
  SCFREE_FOR(i, 1, SCFREE_REACH_Z + 1) {
    if (z - i < 0) planes[-i] = planes[1 - i];
    if (z + i >= extent_z) planes[i] = planes[i - 1];
  }
  SCFREE_FOR(i, 1, 1 - SCFREE_LOWEST_PADDED) {
    if (z - i < 0) padded[-i] = padded[1 - i];
  }
  SCFREE_FOR(i, 1, 1 + SCFREE_HIGHEST_PADDED) {
    if (z + i >= extent_z) padded[i] = padded[i - 1];
  }
}
