// A work-group's share of the assignment pass, for points that fit registers. screen.cl or
// shortlists.cl follows it. The host defines POINTS and CENTRES: how many of each an item measures
// against each other at once.

#define WIDTH columns(points)
#define CLUSTERS rows(centres)

#define EACH_COLUMN(column) EACH(column, WIDTH)

// Within the centres or a group's points. A GPU's 64-bit arithmetic takes twice the instructions.
#if (CLUSTERS + POINTS * SCFREE_GROUP_SIZE) * (WIDTH + 1) <= INT_MAX
typedef uint Offset;
#else
typedef ulong Offset;
#endif

typedef struct {
  real coordinates[WIDTH];
  real distance;  // Squared, from the nearest centre so far.
  uint label;
} Point;

SCFREE_INLINE void load(Point* point, const __global real* row) {
  EACH_COLUMN(column) point->coordinates[column] = row[column];
  point->distance = INFINITY;
  point->label = 0;
}

// Measures CENTRES centres from `first` on, or the last ones: measuring one again changes nothing.
SCFREE_INLINE void try_centres(SCFREE_PARAMETERS, Point* point, uint first) {
  first = min(first, (uint)(CLUSTERS - CENTRES));
  real squares[CENTRES];
  EACH(i, CENTRES) squares[i] = 0;
  EACH_COLUMN(column) {
    EACH(i, CENTRES) {
      const real centre = (centres + (Offset)first * WIDTH)[i * WIDTH + column];
      const real difference = point->coordinates[column] - centre;
      squares[i] = fma(difference, difference, squares[i]);
    }
  }
  EACH(i, CENTRES) {
    const bool nearer = squares[i] < point->distance;
    point->distance = select(nearer, squares[i], point->distance);
    point->label = select(nearer, first + i, point->label);
  }
}

// Sets the distances and labels of POINTS points.
SCFREE_INLINE void find_nearest(SCFREE_PARAMETERS, Point* tile);

SCFREE_INLINE void emit_point(SCFREE_PARAMETERS, const Point* point, long row) {
  // Telling the compiler that the label is in range removes the checks from each emit.
  const uint label = min(point->label, CLUSTERS - 1U);
  if (columns(labels) > 0) labels[row] = label;
  if (columns(distances) > 0) distances[row] = point->distance;
  emit(sizes, label, 1);
  emit(sse, 0, point->distance);
  emit(fingerprint, 0, label_hash(task_begin + row, label));
  EACH_COLUMN(column) {
    const Offset key = (Offset)label * WIDTH + column;
    emit(offsets, key, point->coordinates[column] - centres[key]);
  }
}

SCFREE_INLINE void assign(SCFREE_PARAMETERS) {
  const int step = POINTS * SCFREE_GROUP_SIZE;
  for (long begin = 0; begin < task_size; begin += step) {
    const int count = min(task_size - begin, step);
    const int first = get_local_id(0);
    Point tile[POINTS];
    EACH(p, POINTS) {
      const int i = min(first + p * SCFREE_GROUP_SIZE, count - 1);
      load(&tile[p], points + begin * WIDTH + (Offset)i * WIDTH);
    }
    find_nearest(SCFREE_ARGUMENTS, tile);
    EACH(p, POINTS) {
      const int i = first + p * SCFREE_GROUP_SIZE;
      if (i < count) emit_point(SCFREE_ARGUMENTS, &tile[p], begin + i);
    }
  }
}
