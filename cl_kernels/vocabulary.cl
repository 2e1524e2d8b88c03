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

// What runtime/patterns/function/opencl_text.cpp writes, where those would not do as the CPU does.

#define SCFREE_OVERLOAD SCFREE_INLINE __attribute__((overloadable))

// These evaluate every argument.
#define scfree_eager_emit(object, key, value) \
  scfree_emit_if_##object(scfree_checks, SCFREE_EMITS_NOW, object, key, value)
#define scfree_eager_emit_if(condition, object, key, value) \
  scfree_emit_if_##object(scfree_checks, (condition) != 0 && SCFREE_EMITS_NOW, object, key, value)
#define scfree_eager_select(condition, yes, no) scfree_select((condition) != 0, yes, no)

#define SCFREE_SELECTS(Result, Yes, No)                                  \
  SCFREE_OVERLOAD Result scfree_select(bool condition, Yes yes, No no) { \
    return condition ? yes : no;                                         \
  }
#define SCFREE_SELECTS_EITHER_WAY(Wide, Narrow) \
  SCFREE_SELECTS(Wide, Wide, Narrow) SCFREE_SELECTS(Wide, Narrow, Wide)
#define SCFREE_SELECTS_INT(Wide) \
  SCFREE_SELECTS(Wide, Wide, Wide) SCFREE_SELECTS_EITHER_WAY(Wide, int)
#define SCFREE_SELECTS_UINT(Wide) SCFREE_SELECTS_INT(Wide) SCFREE_SELECTS_EITHER_WAY(Wide, uint)
#define SCFREE_SELECTS_LONG(Wide) SCFREE_SELECTS_UINT(Wide) SCFREE_SELECTS_EITHER_WAY(Wide, long)
#define SCFREE_SELECTS_ULONG(Wide) SCFREE_SELECTS_LONG(Wide) SCFREE_SELECTS_EITHER_WAY(Wide, ulong)

// Math of several arguments, which OpenCL has for one type only, and with its own choice between 0
// and -0.
#define SCFREE_MATH_OF_TWO(Wide, A, B)                                                  \
  SCFREE_OVERLOAD Wide scfree_fmin(A a, B b) { return a == a ? min(a, b) : b; }         \
  SCFREE_OVERLOAD Wide scfree_fmax(A a, B b) { return a == a ? max(a, b) : b; }         \
  SCFREE_OVERLOAD Wide scfree_fmod(A a, B b) { return fmod((Wide)a, (Wide)b); }         \
  SCFREE_OVERLOAD Wide scfree_pow(A a, B b) { return pow((Wide)a, (Wide)b); }           \
  SCFREE_OVERLOAD Wide scfree_atan2(A a, B b) { return atan2((Wide)a, (Wide)b); }       \
  SCFREE_OVERLOAD Wide scfree_hypot(A a, B b) { return hypot((Wide)a, (Wide)b); }       \
  SCFREE_OVERLOAD Wide scfree_copysign(A a, B b) { return copysign((Wide)a, (Wide)b); } \
  SCFREE_OVERLOAD Wide scfree_fma(A a, B b, float c) { return fma((Wide)a, (Wide)b, (Wide)c); }
#define SCFREE_FMA_TO_DOUBLE(A, B) \
  SCFREE_OVERLOAD double scfree_fma(A a, B b, double c) { return fma((double)a, (double)b, c); }
#define SCFREE_MATH_IN_DOUBLES(A, B) SCFREE_MATH_OF_TWO(double, A, B) SCFREE_FMA_TO_DOUBLE(A, B)

// clang-format off
SCFREE_SELECTS(int, int, int)
SCFREE_SELECTS_INT(uint)
SCFREE_SELECTS_UINT(long)
SCFREE_SELECTS_LONG(ulong)
SCFREE_SELECTS_ULONG(float)
SCFREE_MATH_OF_TWO(float, float, float)
#if SCFREE_F64
SCFREE_SELECTS_ULONG(double)
SCFREE_SELECTS_EITHER_WAY(double, float)
SCFREE_FMA_TO_DOUBLE(float, float)
SCFREE_MATH_IN_DOUBLES(float, double)
SCFREE_MATH_IN_DOUBLES(double, float)
SCFREE_MATH_IN_DOUBLES(double, double)
#endif
// clang-format on

// `value`, but 1 for an integer 0.
#define SCFREE_DIVISOR(value) ((__typeof__(+(value)))0.5f == 0 && (value) == 0 ? 1 : (value))

// A value whose type chooses between a helper's overloads.
#if SCFREE_F64
#define SCFREE_IS_DOUBLE(value) __builtin_types_compatible_p(__typeof__(value), double)
#define SCFREE_REAL_IF(is_double) __builtin_choose_expr(is_double, 0.0, 0.0f)
#else
#define SCFREE_REAL_IF(is_double) 0.0f
#endif
