// What the loops over a mesh's nodes and edges share. Each array has an `id`, its place among the
// function's parameters, a pointer scfree_data_ID, and for a node's row the type scfree_Row_ID. The
// function gets rows in private memory, scfree_private_ID. Beside what
// runtime/codegen/kernel_writer.hpp lists, the host defines:
//   SCFREE_NUMBER(at)            the caller's number of a node or an edge, if the function needs it
// and lists that apply DO(id, type, columns) to arrays:
//   SCFREE_EACH_ENDS, SCFREE_EACH_SUM     those of Ends; those of Add and Into
//   SCFREE_EACH_OWN                       those of In, Out and InOut,
//   SCFREE_EACH_READ, SCFREE_EACH_WRITTEN   and those of them that are read, and written

// Private arrays stay in registers only if every loop over them unrolls.
#define SCFREE_FOR(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

#define SCFREE_LOAD_ROW(to, id, columns, node)                        \
  {                                                                   \
    const scfree_Row_##id loaded = scfree_data_##id[node];            \
    SCFREE_FOR(column, columns) (to)[column] = loaded.values[column]; \
  }

#define SCFREE_STORE_ROW(from, id, columns, node)                       \
  {                                                                     \
    scfree_Row_##id stored;                                             \
    SCFREE_FOR(column, columns) stored.values[column] = (from)[column]; \
    scfree_data_##id[node] = stored;                                    \
  }

// Calls the function, whose emits count only if `counts`.
#define SCFREE_CALL(number, counts) scfree_function(number, counts, &scfree_checks SCFREE_PASSED)

#undef SCFREE_EMITS_NOW
#define SCFREE_EMITS_NOW scfree_counts
