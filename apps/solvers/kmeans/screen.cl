// The search of assign.cl over every centre. The host defines SCREENED: whether screen.hpp ranks
// them first, in batches of CENTRES.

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
