// A work-group's share of the assignment pass. The host defines the tile:
//   POINTS, CENTRES       how many of each an item measures against each other at once
//   POINTS_IN_REGISTERS   whether the item's points fit its registers

#define WIDTH columns(points)
#define CLUSTERS rows(centres)

#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

#if POINTS_IN_REGISTERS
#define EACH_COLUMN(column) EACH(column, WIDTH)
#define COORDINATE(point, column) tile->coordinates[point][column]
#else
#define EACH_COLUMN(column) _Pragma("unroll 4") for (int column = 0; column < WIDTH; ++column)
#define COORDINATE(point, column) points[tile->rows[point] * WIDTH + column]
#endif

typedef struct {
  long rows[POINTS];  // Within the task. Those past its end repeat its last.
  int count;          // The rows that are not such repeats.
#if POINTS_IN_REGISTERS
  real coordinates[POINTS][WIDTH];
#endif
  real distances[POINTS];
  int labels[POINTS];
} Tile;

SCFREE_INLINE void load_tile(SCFREE_PARAMETERS, Tile* tile, long first_row) {
  tile->count = 0;
  EACH(point, POINTS) {
    const long row = first_row + point * SCFREE_GROUP_SIZE;
    tile->count += row < task_size;
    tile->rows[point] = min(row, task_size - 1);
#if POINTS_IN_REGISTERS
    EACH_COLUMN(column) COORDINATE(point, column) = points[tile->rows[point] * WIDTH + column];
#endif
    tile->distances[point] = INFINITY;
    tile->labels[point] = 0;
  }
}

// Tries the centres from `first` on. Those past the last repeat it, and so never win.
SCFREE_INLINE void try_centres(SCFREE_PARAMETERS, Tile* tile, int first) {
  real squares[CENTRES][POINTS];
  EACH(i, CENTRES) EACH(point, POINTS) squares[i][point] = 0;
  EACH_COLUMN(column) {
    EACH(i, CENTRES) {
      const real centre = centres[(long)min(first + i, CLUSTERS - 1) * WIDTH + column];
      EACH(point, POINTS) {
        const real difference = COORDINATE(point, column) - centre;
        squares[i][point] = fma(difference, difference, squares[i][point]);
      }
    }
  }
  EACH(i, CENTRES) {
    EACH(point, POINTS) {
      const bool nearer = squares[i][point] < tile->distances[point];
      tile->distances[point] = select(nearer, squares[i][point], tile->distances[point]);
      tile->labels[point] = select(nearer, first + i, tile->labels[point]);
    }
  }
}

SCFREE_INLINE void emit_tile(SCFREE_PARAMETERS, const Tile* tile) {
  EACH(point, POINTS) {
    if (point >= tile->count) continue;
    const long row = tile->rows[point];
    if (columns(labels) > 0) labels[row] = tile->labels[point];
    if (columns(distances) > 0) distances[row] = tile->distances[point];
    emit(sizes, tile->labels[point], 1);
    emit(sse, 0, tile->distances[point]);
    emit(fingerprint, 0, label_hash(task_begin + row, tile->labels[point]));
  }
  // Column by column, so that the points of a sorted table emit runs of one key.
  EACH_COLUMN(column) {
    EACH(point, POINTS) {
      const long key = (long)tile->labels[point] * WIDTH + column;
      emit_if(point < tile->count, offsets, key, COORDINATE(point, column) - centres[key]);
    }
  }
}

SCFREE_INLINE void assign(SCFREE_PARAMETERS) {
  for (long row = get_local_id(0); row < task_size; row += POINTS * SCFREE_GROUP_SIZE) {
    Tile tile;
    load_tile(SCFREE_ARGUMENTS, &tile, row);
#pragma unroll(WIDTH <= 4 ? 4 : 1)
    for (int first = 0; first < CLUSTERS; first += CENTRES) {
      try_centres(SCFREE_ARGUMENTS, &tile, first);
    }
    emit_tile(SCFREE_ARGUMENTS, &tile);
  }
}
