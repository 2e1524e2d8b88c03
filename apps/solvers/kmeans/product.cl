// A work-group's share of the assignment pass, by the product in product.hpp. Its teams score a
// block of points against a pair of panels at a time: each team 32 points against the first
// CENTRE_TILES tiles of one panel. The columns pass through local memory 16 at a time.

#define WIDTH columns(points)
#define CLUSTERS rows(centres)
#define PANEL columns(scores)

#define BLOCK (SCFREE_GROUP_SIZE / 2)
#define POINT_TILES 2
#define CHUNK 16
#define CHUNKS CEIL_DIV(WIDTH, CHUNK)

#define ITEM ((int)(get_local_id(0) % SCFREE_GROUP_SIZE))
#define TEAM (ITEM / SCFREE_TEAM_SIZE)
#define TEAMS (SCFREE_GROUP_SIZE / SCFREE_TEAM_SIZE)
#define TEAM_POINT (TEAM / 2 * 16 * POINT_TILES)
#define TEAM_PANEL (TEAM % 2)
#define RANKINGS_A_POINT 8  // Four items of each of two teams.

#if CLUSTERS * WIDTH <= INT_MAX
typedef uint Offset;
#else
typedef ulong Offset;
#endif

typedef struct {
  float best;
  float second;
  uint label;
} Ranking;

typedef struct {
  real distance;
  uint label;
} Nearest;

typedef struct {
  union {
    struct {
      ScfreeRow points[BLOCK];
      ScfreeRow centres[2 * PANEL];
    } tiles;
    Ranking rankings[RANKINGS_A_POINT][BLOCK];
    Nearest nearest[SCFREE_GROUP_SIZE];
  } step;
  float squares[2 * SCFREE_GROUP_SIZE];  // Four parts of each point's |x|².
  uint labels[BLOCK];
  uint doubted[BLOCK];
  uint doubted_count;
} Shared;

// A place in the panels.
#define IN_PANELS(centre, column) \
  (((size_t)((centre) / PANEL) * (WIDTH + 1) + (column)) * PANEL + (centre) % PANEL)

// Of each chunk an item brings a quarter of two points, and HALVES halves of centres.
#define OWN_POINT (ITEM / 4)
#define OWN_QUARTER (ITEM % 4)
#define HALVES (4 * PANEL / SCFREE_GROUP_SIZE)
#define OWN_CENTRE(number) ((ITEM + (number)*SCFREE_GROUP_SIZE) % (2 * PANEL))
#define OWN_HALF(number) ((ITEM + (number)*SCFREE_GROUP_SIZE) / (2 * PANEL))

typedef struct {
  real4 points[2];
  float4 centres[HALVES][2];
} Fetched;

// Four values `stride` apart, of which those beyond the first `present` are 0.
#define FOUR(Type, first, stride, present)                                    \
  (Type)(0 < (present) ? (first)[0] : 0, 1 < (present) ? (first)[stride] : 0, \
         2 < (present) ? (first)[2 * (stride)] : 0, 3 < (present) ? (first)[3 * (stride)] : 0)

SCFREE_INLINE int columns_from(int column) { return select(WIDTH % CHUNK == 0, 4, WIDTH - column); }

// Starts to load this item's share of a chunk. The points beyond `count` repeat the last.
SCFREE_INLINE void fetch(SCFREE_PARAMETERS, const __global real* block, int count,
                         uint first_centre, int chunk, Fetched* fetched) {
  EACH(i, 2) {
    const int column = chunk * CHUNK + 4 * OWN_QUARTER;
    const __global real* own = block + (min(OWN_POINT + i * BLOCK / 2, count - 1) * WIDTH + column);
    const bool whole = WIDTH % 4 == 0 && columns_from(column) >= 4;
    fetched->points[i] =
        whole ? *(const __global real4*)own : FOUR(real4, own, 1, columns_from(column));
  }
  EACH(n, HALVES) {
    const int column = chunk * CHUNK + 8 * OWN_HALF(n);
    const size_t place = IN_PANELS(first_centre + OWN_CENTRE(n), column);
    EACH(i, 2) {
      fetched->centres[n][i] =
          FOUR(float4, scores + place + 4 * i * PANEL, PANEL, columns_from(column + 4 * i));
    }
  }
}

// Adds what it stages of each point to `squares`.
SCFREE_INLINE void stage(SCFREE_PARAMETERS, const Fetched* fetched, int chunk, float* squares) {
  __local Shared* shared = (__local Shared*)scratch;
  const int column = chunk * CHUNK + 4 * OWN_QUARTER;
  const real4 from = FOUR(real4, origin + column, 1, columns_from(column));
  EACH(i, 2) {
    const float4 moved = convert_float4((fetched->points[i] - from) * scale);
    squares[i] =
        fma(moved.x, moved.x,
            fma(moved.y, moved.y, fma(moved.z, moved.z, fma(moved.w, moved.w, squares[i]))));
    scfree_set_terms(&shared->step.tiles.points[OWN_POINT + i * BLOCK / 2], OWN_QUARTER, moved);
    EACH(n, HALVES) {
      scfree_set_terms(&shared->step.tiles.centres[OWN_CENTRE(n)], 2 * OWN_HALF(n) + i,
                       fetched->centres[n][i]);
    }
  }
}

SCFREE_INLINE void rank(Ranking* ranking, float score, uint label) {
  ranking->second = fmin(ranking->second, fmax(ranking->best, score));
  ranking->label = select(score < ranking->best, label, ranking->label);
  ranking->best = fmin(ranking->best, score);
}

// Leaves every item's rankings and squares in `shared`.
SCFREE_INLINE void rank_centres(SCFREE_PARAMETERS, const __global real* block, int count,
                                __local Shared* shared) {
  Ranking rankings[2 * POINT_TILES];
  EACH(i, 2 * POINT_TILES) rankings[i] = (Ranking){INFINITY, INFINITY, 0};
  Fetched fetched;
  fetch(SCFREE_ARGUMENTS, block, count, 0, 0, &fetched);

#pragma unroll 1
  for (uint first = 0; first < CLUSTERS; first += 2 * PANEL) {
    const uint own = first + TEAM_PANEL * PANEL + scfree_right_row();
    float4 sums[CENTRE_TILES * POINT_TILES];
    EACH(c, CENTRE_TILES) {
      const float2 lengths = vload2(0, scores + IN_PANELS(own, WIDTH) + 8 * c);
      EACH(p, POINT_TILES) sums[c * POINT_TILES + p] = lengths.xyxy;
    }
    float squares[2] = {0, 0};
    IN_TURN(chunk, CHUNKS) {
      barrier(CLK_LOCAL_MEM_FENCE);
      stage(SCFREE_ARGUMENTS, &fetched, chunk, squares);
      barrier(CLK_LOCAL_MEM_FENCE);
      const bool last = chunk == CHUNKS - 1;
      const uint next = select(last && first + 2 * PANEL < CLUSTERS, first + 2 * PANEL, first);
      fetch(SCFREE_ARGUMENTS, block, count, next, select(last, 0, chunk + 1), &fetched);
      scfree_multiply_add(&shared->step.tiles.points[TEAM_POINT], POINT_TILES,
                          &shared->step.tiles.centres[TEAM_PANEL * PANEL], CENTRE_TILES, sums);
    }
    EACH(i, 2) shared->squares[ITEM + i * SCFREE_GROUP_SIZE] = squares[i];
    EACH(p, POINT_TILES) {
      EACH(c, CENTRE_TILES) {
        const float4 four = sums[c * POINT_TILES + p];
        rank(&rankings[2 * p], four.x, own + 8 * c);
        rank(&rankings[2 * p], four.y, own + 8 * c + 1);
        rank(&rankings[2 * p + 1], four.z, own + 8 * c);
        rank(&rankings[2 * p + 1], four.w, own + 8 * c + 1);
      }
    }
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  const int holder = 4 * TEAM_PANEL + scfree_right_row() / 2;
  EACH(i, 2 * POINT_TILES) {
    shared->step.rankings[holder][TEAM_POINT + 8 * i + scfree_left_row()] = rankings[i];
  }
  if (ITEM == 0) shared->doubted_count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
}

SCFREE_INLINE void choose_label(SCFREE_PARAMETERS, __local Shared* shared) {
  Ranking all = {INFINITY, INFINITY, 0};
  EACH(i, RANKINGS_A_POINT) {
    const Ranking one = shared->step.rankings[i][ITEM];
    rank(&all, one.best, one.label);
    all.second = fmin(all.second, one.second);
  }
  shared->labels[ITEM] = all.label;
  float square = 0;
  EACH(i, 4) square += shared->squares[4 * ITEM + i];
  const bool in_range = square < 0x1p30f;
  float doubt = score_doubt(all.best, square, radius, WIDTH);
  if (SCFREE_REPRODUCIBLE) doubt += distance_doubt(all.best, square, min_square, WIDTH);
  const bool clear = all.second - all.best > doubt;
  if (CLUSTERS > 1 && !(in_range && clear))
    shared->doubted[atomic_inc(&shared->doubted_count)] = ITEM;
}

// The nearest of every 32nd centre, by differences.
SCFREE_INLINE Nearest measure_share(SCFREE_PARAMETERS, const __global real* point) {
  Nearest nearest = {INFINITY, 0};
  for (uint first = ITEM % SCFREE_TEAM_SIZE; first < CLUSTERS; first += 2 * PANEL) {
    real squares[4] = {0, 0, 0, 0};
#pragma unroll 4
    for (int column = 0; column < WIDTH; ++column) {
      EACH(i, 4) {
        const size_t place = IN_PANELS(first, column) + IN_PANELS(i * SCFREE_TEAM_SIZE, 0);
        const real difference = point[column] - coordinates[place];
        squares[i] = fma(difference, difference, squares[i]);
      }
    }
    EACH(i, 4) {
      if (squares[i] < nearest.distance)
        nearest = (Nearest){squares[i], first + i * SCFREE_TEAM_SIZE};
    }
  }
  return nearest;
}

// Each team measures one doubted point against all centres.
SCFREE_INLINE void settle_doubts(SCFREE_PARAMETERS, const __global real* block,
                                 __local Shared* shared) {
  const int count = shared->doubted_count;
  for (int first = 0; first < count; first += TEAMS) {
    const bool busy = first + TEAM < count;
    const int point = shared->doubted[min(first + TEAM, count - 1)];
    if (busy) shared->step.nearest[ITEM] = measure_share(SCFREE_ARGUMENTS, block + point * WIDTH);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (busy && ITEM % SCFREE_TEAM_SIZE == 0) {
      Nearest nearest = {INFINITY, 0};
      for (int i = ITEM; i < ITEM + SCFREE_TEAM_SIZE; ++i) {
        const Nearest one = shared->step.nearest[i];
        const bool earlier = one.distance == nearest.distance && one.label < nearest.label;
        if (one.distance < nearest.distance || earlier) nearest = one;
      }
      shared->labels[point] = nearest.label;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// In the order of the columns, as on the CPU. Every item has another row, so it loads four at once.
SCFREE_INLINE real squared_distance(SCFREE_PARAMETERS, const __global real* point, uint label) {
  const Offset centre = (Offset)label * WIDTH;
  real square = 0;
  for (int column = 0; column < WIDTH; column += 4) {
    const real4 own = WIDTH % 4 == 0 ? *(const __global real4*)(point + column)
                                     : FOUR(real4, point + column, 1, WIDTH - column);
    const real4 gap = own - FOUR(real4, centres + centre + column, 1, WIDTH - column);
    square = fma(gap.w, gap.w, fma(gap.z, gap.z, fma(gap.y, gap.y, fma(gap.x, gap.x, square))));
  }
  return square;
}

SCFREE_INLINE void emit_point(SCFREE_PARAMETERS, long row, uint label) {
  emit(sizes, label, 1);
  emit(fingerprint, 0, label_hash(task_begin + row, label));
  if (columns(labels) > 0) labels[row] = label;
  if (columns(distances) == 0 && !SCFREE_REPRODUCIBLE) return;
  const real square =
      squared_distance(SCFREE_ARGUMENTS, points + row * WIDTH, min(label, CLUSTERS - 1U));
  if (columns(distances) > 0) distances[row] = square;
  emit_if(SCFREE_REPRODUCIBLE, sse, 0, square);
}

// A team takes a point at a time, so that its loads and sums travel together.
SCFREE_INLINE void emit_offsets(SCFREE_PARAMETERS, const __global real* block, int count,
                                const __local Shared* shared) {
  const int own_points = BLOCK / TEAMS;
  const int end = count - TEAM;
#pragma unroll 1
  for (int column = ITEM % SCFREE_TEAM_SIZE; column < WIDTH; column += SCFREE_TEAM_SIZE) {
    const __global real* own = block + (TEAM * WIDTH + column);
    Offset places[BLOCK / TEAMS];
    real differences[BLOCK / TEAMS];
    EACH(i, own_points) {
      places[i] = (Offset)min(shared->labels[TEAM + i * TEAMS], CLUSTERS - 1U) * WIDTH + column;
      differences[i] = i * TEAMS < end ? own[i * TEAMS * WIDTH] - centres[places[i]] : 0;
    }
    real square = 0;
    EACH(i, own_points) {
      emit(offsets, places[i], differences[i]);
      square = fma(differences[i], differences[i], square);
    }
    emit_if(!SCFREE_REPRODUCIBLE, sse, 0, square);
  }
}

SCFREE_INLINE void assign_wide(SCFREE_PARAMETERS) {
  __local Shared* shared = (__local Shared*)scratch;
  for (long begin = 0; begin < task_size; begin += BLOCK) {
    const int count = min(task_size - begin, BLOCK);
    const __global real* block = points + begin * WIDTH;
    rank_centres(SCFREE_ARGUMENTS, block, count, shared);
    if (ITEM < count) choose_label(SCFREE_ARGUMENTS, shared);
    barrier(CLK_LOCAL_MEM_FENCE);
    settle_doubts(SCFREE_ARGUMENTS, block, shared);
    if (ITEM < count) emit_point(SCFREE_ARGUMENTS, begin + ITEM, shared->labels[ITEM]);
    emit_offsets(SCFREE_ARGUMENTS, block, count, shared);
  }
}

// assign.cpp asks for this much.
typedef char FitsScratch[sizeof(Shared) <= SCFREE_SCRATCH_BYTES ? 1 : -1];
