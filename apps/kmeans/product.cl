// A work-group's share of the assignment pass, by the product in product.hpp. Its 8 teams score a
// block of 128 points against a pair of panels at a time: each team 32 points against the first
// CENTRE_TILES tiles of one panel. The columns pass through local memory 16 at a time.

#define WIDTH columns(points)
#define CLUSTERS rows(centres)
#define PANEL columns(scores)

#define BLOCK 128
#define POINT_TILES 2
#define CHUNK 16
#define CHUNKS CEIL_DIV(WIDTH, CHUNK)
#define FETCHES (BLOCK * CHUNK / SCFREE_GROUP_SIZE)
// With these a team's loads meet in no bank.
#define LEFT_STRIDE (CHUNK + 8)
#define RIGHT_STRIDE (2 * PANEL + 4)

#define ITEM ((int)get_local_id(0))
#define TEAM (ITEM / SCFREE_TEAM_SIZE)
#define TEAMS (SCFREE_GROUP_SIZE / SCFREE_TEAM_SIZE)
#define TEAM_POINT (TEAM / 2 * 16 * POINT_TILES)
#define TEAM_PANEL (TEAM % 2)
#define RANKINGS_A_POINT 8  // Four items of each of two teams.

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
      float left[BLOCK * LEFT_STRIDE];
      float right[CHUNK * RIGHT_STRIDE];
    } tiles;
    Ranking rankings[RANKINGS_A_POINT][BLOCK];
    Nearest nearest[SCFREE_GROUP_SIZE];
  } step;
  uint labels[BLOCK];
  uint doubted[BLOCK];
  uint doubted_count;
} Shared;

// A place in the panels.
#define IN_PANELS(centre, column) \
  (((size_t)((centre) / PANEL) * (WIDTH + 1) + (column)) * PANEL + (centre) % PANEL)

typedef struct {
  real points[FETCHES];
  float centres[FETCHES];
  float origin;
} Fetched;

// Starts to load this item's share of a chunk. What lies outside repeats the edge.
SCFREE_INLINE void fetch(SCFREE_PARAMETERS, const __global real* block, int count,
                         uint first_centre, int chunk, Fetched* fetched) {
  const int column = min(chunk * CHUNK + ITEM % CHUNK, WIDTH - 1);
  const __global float* panel = scores + IN_PANELS(first_centre + ITEM % (2 * PANEL), 0);
  fetched->origin = origin[column];
  EACH(i, FETCHES) {
    const int place = ITEM + i * SCFREE_GROUP_SIZE;
    const int panel_row = chunk * CHUNK + place / (2 * PANEL);
    fetched->points[i] = block[min(place / CHUNK, count - 1) * WIDTH + column];
    fetched->centres[i] =
        panel[select(WIDTH % CHUNK, min(panel_row, WIDTH - 1), panel_row) * PANEL];
  }
}

SCFREE_INLINE void stage(const Fetched* fetched, int chunk, __local Shared* shared) {
  const bool present = WIDTH % CHUNK == 0 || chunk * CHUNK + ITEM % CHUNK < WIDTH;
  EACH(i, FETCHES) {
    const int place = ITEM + i * SCFREE_GROUP_SIZE;
    shared->step.tiles.left[place / CHUNK * LEFT_STRIDE + ITEM % CHUNK] =
        select(present, (float)(fetched->points[i] - fetched->origin), 0.0f);
    shared->step.tiles.right[place / (2 * PANEL) * RIGHT_STRIDE + ITEM % (2 * PANEL)] =
        fetched->centres[i];
  }
}

SCFREE_INLINE void multiply(const __local Shared* shared, float4 sums[POINT_TILES][CENTRE_TILES]) {
  const __local float* left = shared->step.tiles.left + TEAM_POINT * LEFT_STRIDE;
  const __local float* right = shared->step.tiles.right + TEAM_PANEL * PANEL;
  EACH(half_chunk, 2) {
    ScfreeLeftTile point_tiles[POINT_TILES];
    EACH(p, POINT_TILES) {
      point_tiles[p] = scfree_load_left(left + 16 * p * LEFT_STRIDE + 8 * half_chunk, LEFT_STRIDE);
    }
    EACH(c, CENTRE_TILES) {
      const ScfreeRightTile centre_tile =
          scfree_load_right(right + 8 * half_chunk * RIGHT_STRIDE + 8 * c, RIGHT_STRIDE);
      EACH(p, POINT_TILES)
        sums[p][c] = scfree_multiply_add(point_tiles[p], centre_tile, sums[p][c]);
    }
  }
}

SCFREE_INLINE void rank(Ranking* ranking, float score, uint label) {
  ranking->second = fmin(ranking->second, fmax(ranking->best, score));
  ranking->label = select(score < ranking->best, label, ranking->label);
  ranking->best = fmin(ranking->best, score);
}

// Leaves every item's rankings in `shared`, and returns |x|² of the point with the item's number.
SCFREE_INLINE float rank_centres(SCFREE_PARAMETERS, const __global real* block, int count,
                                 __local Shared* shared) {
  Ranking rankings[2 * POINT_TILES];
  EACH(i, 2 * POINT_TILES) rankings[i] = (Ranking){INFINITY, INFINITY, 0};
  float square = 0;
  Fetched fetched;
  fetch(SCFREE_ARGUMENTS, block, count, 0, 0, &fetched);

#pragma unroll 1
  for (uint first = 0; first < CLUSTERS; first += 2 * PANEL) {
    const uint own = first + TEAM_PANEL * PANEL + scfree_tile_column();
    float4 sums[POINT_TILES][CENTRE_TILES];
    EACH(c, CENTRE_TILES) {
      const float2 lengths = vload2(0, scores + IN_PANELS(own, WIDTH) + 8 * c);
      EACH(p, POINT_TILES) sums[p][c] = lengths.xyxy;
    }
    IN_TURN(chunk, CHUNKS) {
      barrier(CLK_LOCAL_MEM_FENCE);
      stage(&fetched, chunk, shared);
      barrier(CLK_LOCAL_MEM_FENCE);
      const bool last = chunk == CHUNKS - 1;
      const uint next = select(last && first + 2 * PANEL < CLUSTERS, first + 2 * PANEL, first);
      fetch(SCFREE_ARGUMENTS, block, count, next, select(last, 0, chunk + 1), &fetched);
      if (first == 0 && ITEM < BLOCK) {
        const __local float4* own_row =
            (__local float4*)&shared->step.tiles.left[ITEM * LEFT_STRIDE];
        EACH(j, CHUNK / 4) square += dot(own_row[j], own_row[j]);
      }
      multiply(shared, sums);
    }
    EACH(p, POINT_TILES) {
      EACH(c, CENTRE_TILES) {
        rank(&rankings[2 * p], sums[p][c].x, own + 8 * c);
        rank(&rankings[2 * p], sums[p][c].y, own + 8 * c + 1);
        rank(&rankings[2 * p + 1], sums[p][c].z, own + 8 * c);
        rank(&rankings[2 * p + 1], sums[p][c].w, own + 8 * c + 1);
      }
    }
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  const int holder = 4 * TEAM_PANEL + scfree_tile_column() / 2;
  EACH(i, 2 * POINT_TILES) {
    shared->step.rankings[holder][TEAM_POINT + 8 * i + scfree_tile_row()] = rankings[i];
  }
  if (ITEM == 0) shared->doubted_count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  return square;
}

SCFREE_INLINE void choose_label(__local Shared* shared, float square, float radius) {
  Ranking all = {INFINITY, INFINITY, 0};
  EACH(i, RANKINGS_A_POINT) {
    const Ranking one = shared->step.rankings[i][ITEM];
    rank(&all, one.best, one.label);
    all.second = fmin(all.second, one.second);
  }
  shared->labels[ITEM] = all.label;
  const bool certain = all.second - all.best > score_doubt(all.best, square, radius, WIDTH);
  if (!certain) shared->doubted[atomic_inc(&shared->doubted_count)] = ITEM;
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

SCFREE_INLINE void emit_point(SCFREE_PARAMETERS, long row, uint label) {
  emit(sizes, label, 1);
  emit(fingerprint, 0, label_hash(task_begin + row, label));
  if (columns(labels) > 0) labels[row] = label;
  if (columns(distances) == 0) return;
  real square = 0;
  for (int column = 0; column < WIDTH; ++column) {
    const real difference = points[row * WIDTH + column] - at(centres, label, column);
    square = fma(difference, difference, square);
  }
  distances[row] = square;
}

// Neighbouring items take neighbouring columns, so that their loads and sums travel together.
SCFREE_INLINE void emit_offsets(SCFREE_PARAMETERS, const __global real* block, int count,
                                const __local Shared* shared) {
  const int at_once = 8;
  for (int first = ITEM; first < count * WIDTH; first += at_once * SCFREE_GROUP_SIZE) {
    size_t places[8];
    real differences[8];
    EACH(i, at_once) {
      const uint value = min(first + i * SCFREE_GROUP_SIZE, count * WIDTH - 1);
      places[i] = (size_t)min(shared->labels[value / WIDTH], CLUSTERS - 1U) * WIDTH + value % WIDTH;
      differences[i] = block[value] - centres[places[i]];
    }
    real square = 0;
    EACH(i, at_once) {
      if (first + i * SCFREE_GROUP_SIZE >= count * WIDTH) continue;
      emit(offsets, places[i], differences[i]);
      square = fma(differences[i], differences[i], square);
    }
    emit(sse, 0, square);
  }
}

SCFREE_INLINE void assign_wide(SCFREE_PARAMETERS) {
  __local Shared* shared = (__local Shared*)scratch;
  for (long begin = 0; begin < task_size; begin += BLOCK) {
    const int count = min(task_size - begin, BLOCK);
    const __global real* block = points + begin * WIDTH;
    const float square = rank_centres(SCFREE_ARGUMENTS, block, count, shared);
    if (ITEM < count) choose_label(shared, square, radius);
    barrier(CLK_LOCAL_MEM_FENCE);
    settle_doubts(SCFREE_ARGUMENTS, block, shared);
    if (ITEM < count) emit_point(SCFREE_ARGUMENTS, begin + ITEM, shared->labels[ITEM]);
    emit_offsets(SCFREE_ARGUMENTS, block, count, shared);
  }
}

// assign.cpp asks for this much.
typedef char FitsScratch[sizeof(Shared) <= SCRATCH_BYTES ? 1 : -1];
