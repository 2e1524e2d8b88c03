// The skeleton of a loop over a mesh's edges, after mesh_rows.cl;
// include/scfree/detail/mesh_loop.hpp describes the layout. An item takes an ELL row, and sums its
// node's increments in registers. Only the ELL rows of a hub meet, in local memory. The host
// defines:
//   SCFREE_ARITY, SCFREE_LISTS   the nodes of an edge, and the lists of an ELL row
//   SCFREE_GATHERING_ENDS         how many of those lists this loop walks, the last ones
//   SCFREE_HAS_HUBS              0 or 1
//   SCFREE_BATCH                 the entries whose rows are loaded together

#define SCFREE_BLOCK_HEIGHT 256
#define SCFREE_SLICE_HEIGHT 32

typedef struct __attribute__((aligned(16))) {
  int first_node;
  int nodes;
  int spread;
  int first_slice;
} ScfreeBlock;

#define SCFREE_FILL(row, columns, value) \
  SCFREE_FOR(column, columns) (row)[column] = value;

// For an ELL row.
#define SCFREE_LOAD_OWN_NODE(id, type, columns) \
  type scfree_own_##id[columns];                \
  SCFREE_LOAD_ROW(scfree_own_##id, id, columns, node)
#define SCFREE_DECLARE_SUMS(id, type, columns) \
  type scfree_sums_##id[columns];              \
  SCFREE_FILL(scfree_sums_##id, columns, 0)
#define SCFREE_ADD_SUMS_TO_NODE(id, type, columns)                         \
  {                                                                        \
    type total[columns];                                                   \
    SCFREE_LOAD_ROW(total, id, columns, node)                              \
    SCFREE_FOR(column, columns) total[column] += scfree_sums_##id[column]; \
    SCFREE_STORE_ROW(total, id, columns, node)                             \
  }
// The first of a hub's ELL rows in the group adds the sums of all, in their order.
#define SCFREE_ADD_SUMS_TO_HUB(id, type, columns)                          \
  SCFREE_FOR(column, columns) {                                            \
    __local type* sums = (__local type*)scfree_hub_sums + get_local_id(0); \
    *sums = scfree_sums_##id[column];                                      \
    barrier(CLK_LOCAL_MEM_FENCE);                                          \
    if (has_node && get_local_id(0) % together == 0) {                     \
      type total = scfree_data_##id[node].values[column];                  \
      for (int i = 0; i < together; ++i) total += sums[i];                 \
      scfree_data_##id[node].values[column] = total;                       \
    }                                                                      \
    barrier(CLK_LOCAL_MEM_FENCE);                                          \
  }

// For a batch of entries. Those past the end of the list repeat its last, and have no effect.
#define SCFREE_DIAGONAL_OF(number) (first_diagonal + min(number, count - 1))
#define SCFREE_AT(columns, column) \
  ((SCFREE_DIAGONAL_OF(first + entry) * (columns) + (column)) * SCFREE_SLICE_HEIGHT + lane)
#define SCFREE_LOAD_OTHERS(first)                                                               \
  SCFREE_FOR(entry, SCFREE_BATCH)                                                               \
    SCFREE_FOR(other, SCFREE_ARITY - 1)                                                         \
      others[entry][other] =                                                                    \
          scfree_load_once(scfree_others +                                                      \
                           (SCFREE_DIAGONAL_OF((first) + entry) * (SCFREE_ARITY - 1) + other) * \
                               SCFREE_SLICE_HEIGHT +                                            \
                           lane);
#define SCFREE_LOAD_ENDS(id, type, columns)                                                        \
  type scfree_private_##id[SCFREE_BATCH][SCFREE_ARITY][columns];                                   \
  SCFREE_FOR(entry, SCFREE_BATCH) {                                                                \
    SCFREE_FOR(column, columns) scfree_private_##id[entry][end][column] = scfree_own_##id[column]; \
    SCFREE_FOR(other, SCFREE_ARITY - 1)                                                            \
      SCFREE_LOAD_ROW(scfree_private_##id[entry][other + (other >= end)], id, columns,             \
                      others[entry][other])                                                        \
  }
#define SCFREE_DECLARE_EDGES(id, type, columns) \
  type scfree_private_##id[SCFREE_BATCH][columns] = {0};
#define SCFREE_READ_EDGES(id, type, columns) \
  SCFREE_FOR(entry, SCFREE_BATCH)            \
    SCFREE_FOR(column, columns)              \
      scfree_private_##id[entry][column] = scfree_data_##id[SCFREE_AT(columns, column)];

// The diagonals of a slice's next list follow, and so are fetched ahead too.
#define SCFREE_PREFETCH(values, columns) \
  SCFREE_FOR(column, columns)            \
    scfree_prefetch(values + (diagonal_ahead * (columns) + column) * SCFREE_SLICE_HEIGHT + lane);
#define SCFREE_PREFETCH_EDGES(id, type, columns) SCFREE_PREFETCH(scfree_data_##id, columns)

// For one entry. Adding to -0, unlike adding to 0, changes no value, and so costs nothing.
#define SCFREE_DECLARE_INCREMENTS(id, type, columns) \
  type scfree_private_##id[SCFREE_ARITY][columns];   \
  SCFREE_FOR(any, SCFREE_ARITY) SCFREE_FILL(scfree_private_##id[any], columns, (type)(-0.0f))
#define SCFREE_KEEP_INCREMENTS(id, type, columns) \
  SCFREE_FOR(column, columns) scfree_sums_##id[column] += scfree_private_##id[end][column];
#define SCFREE_WRITE_EDGE(id, type, columns) \
  SCFREE_FOR(column, columns)                \
    scfree_data_##id[SCFREE_AT(columns, column)] = scfree_private_##id[entry][column];

__attribute__((reqd_work_group_size(SCFREE_GROUP_SIZE, 1, 1))) __kernel void scfree_loop(
    SCFREE_MAILBOX_PARAMETERS SCFREE_KERNEL_PARAMETERS) {
  __local ScfreeSlot scfree_slot;
#if SCFREE_HAS_HUBS
  __local long scfree_hub_sums[SCFREE_GROUP_SIZE];
#endif
  SCFREE_DECLARE
  // The launch that warms a new kernel up has no arrays and no work.
  if (scfree_work_budget == 0) return;
  SCFREE_BEGIN_SERVING

  for (;;) {
    const ScfreeTask task = scfree_next_task(&scfree_slot, scfree_inboxes, scfree_outboxes);
    if (task.begin == task.end) break;
    // In a round each item takes one ELL row.
    const int block_rounds = SCFREE_BLOCK_HEIGHT / SCFREE_GROUP_SIZE;
    const uint last_round = scfree_units[task.end] * block_rounds;
    for (uint group_round = scfree_units[task.begin] * block_rounds; group_round < last_round;
         ++group_round) {
      const ScfreeBlock block = scfree_blocks[group_round / block_rounds];
      const int ell_row = group_round % block_rounds * SCFREE_GROUP_SIZE + get_local_id(0);
      const int lane = ell_row % SCFREE_SLICE_HEIGHT;
      const long slice = block.first_slice + ell_row / SCFREE_SLICE_HEIGHT;
      const bool has_node = ell_row >> block.spread < block.nodes;
      const int node = block.first_node + (has_node ? ell_row >> block.spread : 0);
      const long last_diagonal = (long)scfree_first_diagonals[(slice + 1) * SCFREE_LISTS] - 1;
      SCFREE_EACH_ENDS(SCFREE_LOAD_OWN_NODE)
      SCFREE_EACH_SUM(SCFREE_DECLARE_SUMS)

#pragma unroll
      for (int end = SCFREE_ARITY - SCFREE_GATHERING_ENDS; end < SCFREE_ARITY; ++end) {
        const long list = (slice + 1) * SCFREE_LISTS - (SCFREE_ARITY - end);
        const int count = scfree_list_counts[list * SCFREE_SLICE_HEIGHT + lane];
        const long first_diagonal = scfree_first_diagonals[list];
        int others[SCFREE_BATCH][SCFREE_ARITY - 1];
        if (count > 0) SCFREE_LOAD_OTHERS(0)
#pragma unroll 1
        for (int first = 0; first < count; first += SCFREE_BATCH) {
          SCFREE_EACH_ENDS(SCFREE_LOAD_ENDS)
          SCFREE_EACH_OWN(SCFREE_DECLARE_EDGES)
          SCFREE_EACH_READ(SCFREE_READ_EDGES)
#if SCFREE_BATCH == 1
          const long diagonal_ahead = min(first_diagonal + first + 2, last_diagonal);
          SCFREE_EACH_READ(SCFREE_PREFETCH_EDGES)
          SCFREE_PREFETCH(scfree_others, SCFREE_ARITY - 1)
#endif
          // They arrive while this batch is computed.
          SCFREE_LOAD_OTHERS(first + SCFREE_BATCH)
          SCFREE_FOR(entry, SCFREE_BATCH) {
            const bool listed = entry == 0 || first + entry < count;
            SCFREE_EACH_SUM(SCFREE_DECLARE_INCREMENTS)
            SCFREE_CALL(SCFREE_NUMBER(SCFREE_AT(1, 0)), listed && end == SCFREE_ARITY - 1);
            if (listed) {
              SCFREE_EACH_SUM(SCFREE_KEEP_INCREMENTS)
              SCFREE_EACH_WRITTEN(SCFREE_WRITE_EDGE)
            }
          }
        }
      }

#if SCFREE_HAS_HUBS
      if (block.spread > 0) {
        const int together = min(1 << block.spread, SCFREE_GROUP_SIZE);
        SCFREE_EACH_SUM(SCFREE_ADD_SUMS_TO_HUB)
      }
#endif
      if (block.spread == 0 && has_node) {
        SCFREE_EACH_SUM(SCFREE_ADD_SUMS_TO_NODE)
      }
    }
  }

  SCFREE_END_SERVING
}
