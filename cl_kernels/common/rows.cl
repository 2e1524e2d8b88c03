// How the rows of reductions and batches reach a function. The host applies these to each array's
// position, type and columns, whether it is read and written, and the address of the row.

#define SCFREE_FOR_COLUMNS(count) \
  _Pragma("unroll") for (int scfree_i = 0; scfree_i < (count); ++scfree_i)

// A row of no columns has one, for a failed check to go on with.
#define SCFREE_LOAD_PRIVATE_ROW(id, type, count, is_read, is_written, address) \
  type scfree_row_##id[(count) > 0 ? (count) : 1] = {0};                       \
  if (is_read) SCFREE_FOR_COLUMNS(count) scfree_row_##id[scfree_i] = (address)[scfree_i];
#define SCFREE_STORE_PRIVATE_ROW(id, type, count, is_read, is_written, address) \
  if (is_written)                                                               \
    SCFREE_FOR_COLUMNS(count)((__global type*)(address))[scfree_i] = scfree_row_##id[scfree_i];

// An item clears its own row.
#define SCFREE_CLEAR_ROW(id, type, count, is_read, is_written, address) \
  for (int scfree_i = 0; scfree_i < (count); ++scfree_i) {              \
    const type scfree_zero = {0};                                       \
    (address)[scfree_i] = scfree_zero;                                  \
  }

// The group clears `scfree_row_count` rows.
#define SCFREE_CLEAR_ROWS(id, type, count, is_read, is_written, address)               \
  SCFREE_FOR_ITEMS(long, scfree_i, 0, scfree_row_count * (count), SCFREE_GROUP_SIZE) { \
    const type scfree_zero = {0};                                                      \
    (address)[scfree_i] = scfree_zero;                                                 \
  }                                                                                    \
  barrier(CLK_GLOBAL_MEM_FENCE);

// Calls an element function, as `number`.
#define SCFREE_RUN_ELEMENT(number)                       \
  SCFREE_EACH_ROW(SCFREE_LOAD_PRIVATE_ROW)               \
  SCFREE_EACH_CLEARED(SCFREE_CLEAR_ROW)                  \
  scfree_function(number, &scfree_checks SCFREE_PASSED); \
  SCFREE_EACH_ROW(SCFREE_STORE_PRIVATE_ROW)

// Calls a block function.
#define SCFREE_RUN_BLOCK(first, count)   \
  const long scfree_row_count = count;   \
  SCFREE_EACH_CLEARED(SCFREE_CLEAR_ROWS) \
  SCFREE_CALL(first, scfree_row_count);
