// The names of the function language, on a device; include/scfree/detail/vocabulary.hpp has their
// twins. Lane types are scalars here. The host defines the shapes and accessors that these paste
// to.

typedef float Float;
typedef int Int;
typedef uint UInt;
typedef long Long;
typedef ulong ULong;
#if SCFREE_F64
typedef double Double;
#endif
typedef SCFREE_REAL real;
typedef SCFREE_REAL Real;

// Each macro pastes a parameter's name itself. Passed on to another macro, a name like `step` would
// first be expanded, where a driver defines its built-in functions as macros.
#define columns(array) scfree_columns_##array
#define rows(table) scfree_rows_##table
#define keys(object) scfree_keys_##object

#define at(table, row, column) \
  ((table)[scfree_offset_##table(scfree_checks, scfree_rows_##table, row, column)])
#define at_if(condition, table, row, column) \
  scfree_at_if_##table(scfree_checks, (condition) != 0, table, scfree_rows_##table, row, column)

#define any_lane(condition) ((condition) != 0)

// A pattern that calls a function more than once for an element says which call emits.
#define SCFREE_EMITS_NOW true
#define emit(object, key, value) \
  (SCFREE_EMITS_NOW ? scfree_emit_if_##object(scfree_checks, true, object, key, value) : (void)0)
#define emit_if(condition, object, key, value)                            \
  (SCFREE_EMITS_NOW && (condition) != 0                                   \
       ? scfree_emit_if_##object(scfree_checks, true, object, key, value) \
       : (void)0)

// OpenCL's own differ from C's comparisons at NaN and -0, and refuse arguments of mixed types.
#undef select
#undef min
#undef max
#undef clamp
#undef abs
#define select(condition, yes, no) ((condition) != 0 ? (yes) : (no))
#define min(a, b) ((b) < (a) ? (b) : (a))
#define max(a, b) ((a) < (b) ? (b) : (a))
#define clamp(value, low, high) min(max(value, low), high)
#define abs(value) ((value) <= 0 ? 0 - (value) : (value))
