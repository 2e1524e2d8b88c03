// A work-group's share of the assignment pass, for points that fit registers. The host defines:
//   POINTS, CENTRES   how many of each an item measures against each other at once
//   SCREENED          whether screen.hpp ranks the centres first, in batches of CENTRES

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

#if !SCREENED

SCFREE_INLINE void find_nearest(SCFREE_PARAMETERS, Point* tile) {
#pragma unroll(WIDTH <= 4 ? 4 : 1)
  for (uint first = 0; first < CLUSTERS; first += CENTRES) {
    EACH(p, POINTS) try_centres(SCFREE_ARGUMENTS, &tile[p], first);
  }
}

#else

#define SCORED_ROWS (rows(screen) - 1)

typedef struct {
  float from_origin[WIDTH];
  float best_score;
  float second_score;
  uint best_batch;
} Ranking;

SCFREE_INLINE void begin_ranking(SCFREE_PARAMETERS, Ranking* ranking, const Point* point) {
  EACH_COLUMN(column) {
    ranking->from_origin[column] = point->coordinates[column] - at(screen, SCORED_ROWS, column);
  }
  ranking->best_score = INFINITY;
  ranking->second_score = INFINITY;
  ranking->best_batch = 0;
}

SCFREE_INLINE void rank_batch(SCFREE_PARAMETERS, Ranking* ranking, uint batch) {
  float least;
  EACH(i, CENTRES) {
    const Offset row = (Offset)(batch * CENTRES + i) * columns(screen);
    float score = screen[row + WIDTH];
    EACH_COLUMN(column) score = fma(ranking->from_origin[column], screen[row + column], score);
    least = select(i == 0, score, fmin(least, score));
  }
  ranking->second_score = fmin(ranking->second_score, fmax(ranking->best_score, least));
  ranking->best_batch = select(least < ranking->best_score, batch, ranking->best_batch);
  ranking->best_score = fmin(ranking->best_score, least);
}

// Whether the nearest centre must be in the best batch. With D the best one's squared distance, a
// rival has |c| <= |x| + sqrt(D), so rounding moves their scores apart by less than
// 16 (WIDTH + 3) (|x|^2 + D) half-ulps. Overflow and underflow leave the ranking in doubt.
SCFREE_INLINE bool is_certain(const Ranking* ranking) {
  const float underflow = 1e-30f;
  float square = 0;
  EACH_COLUMN(j) square = fma(ranking->from_origin[j], ranking->from_origin[j], square);
  const float distance = square + ranking->best_score;
  const float doubt = fma(16 * (square + distance), (WIDTH + 3) * FLT_EPSILON / 2, underflow);
  return ranking->second_score - ranking->best_score > fabs(doubt);
}

SCFREE_INLINE void find_nearest(SCFREE_PARAMETERS, Point* tile) {
  Ranking rankings[POINTS];
  EACH(p, POINTS) begin_ranking(SCFREE_ARGUMENTS, &rankings[p], &tile[p]);
  IN_TURN(batch, SCORED_ROWS / CENTRES) {
    EACH(p, POINTS) rank_batch(SCFREE_ARGUMENTS, &rankings[p], batch);
  }
  EACH(p, POINTS) {
    const bool certain = is_certain(&rankings[p]);
    const uint first = select(certain, rankings[p].best_batch * CENTRES, 0);
    const uint end = select(certain, first + CENTRES, CLUSTERS);
#pragma unroll 1
    for (uint c = first; c < end; c += CENTRES) try_centres(SCFREE_ARGUMENTS, &tile[p], c);
  }
}

#endif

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
