// What runtime/codegen/opencl_text.cpp writes, where OpenCL's operators and functions, or
// the macros of vocabulary.cl, would not do as the CPU does.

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

// As on lanes, no division traps.
#define SCFREE_DIVIDES_INTEGERS(Result, A, B)                                       \
  SCFREE_OVERLOAD Result scfree_quotient(A a, B b) {                                \
    return b == 0 ? 0 : (Result)-1 < 0 && b == -1 ? (Result)(0 - (ulong)a) : a / b; \
  }                                                                                 \
  SCFREE_OVERLOAD Result scfree_remainder(A a, B b) {                               \
    return b == 0 || ((Result)-1 < 0 && b == -1) ? 0 : a % b;                       \
  }
#define SCFREE_DIVIDES_FLOATS(Result, A, B) \
  SCFREE_OVERLOAD Result scfree_quotient(A a, B b) { return a / b; }

// Each applies DO(Result, A, B) to the pairs of types that C converts to `Wide`.
#define SCFREE_EITHER_WAY(DO, Wide, Narrow) DO(Wide, Wide, Narrow) DO(Wide, Narrow, Wide)
#define SCFREE_OVER_INT(DO, Wide) DO(Wide, Wide, Wide) SCFREE_EITHER_WAY(DO, Wide, int)
#define SCFREE_OVER_UINT(DO, Wide) SCFREE_OVER_INT(DO, Wide) SCFREE_EITHER_WAY(DO, Wide, uint)
#define SCFREE_OVER_LONG(DO, Wide) SCFREE_OVER_UINT(DO, Wide) SCFREE_EITHER_WAY(DO, Wide, long)
#define SCFREE_OVER_ULONG(DO, Wide) SCFREE_OVER_LONG(DO, Wide) SCFREE_EITHER_WAY(DO, Wide, ulong)
#define SCFREE_INTEGER_PAIRS(DO) \
  DO(int, int, int) SCFREE_OVER_INT(DO, uint) SCFREE_OVER_UINT(DO, long) SCFREE_OVER_LONG(DO, ulong)
#if SCFREE_F64
#define SCFREE_FLOATING_PAIRS(DO) \
  SCFREE_OVER_ULONG(DO, float) SCFREE_OVER_ULONG(DO, double) SCFREE_EITHER_WAY(DO, double, float)
#else
#define SCFREE_FLOATING_PAIRS(DO) SCFREE_OVER_ULONG(DO, float)
#endif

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
SCFREE_INTEGER_PAIRS(SCFREE_SELECTS)
SCFREE_INTEGER_PAIRS(SCFREE_DIVIDES_INTEGERS)
SCFREE_FLOATING_PAIRS(SCFREE_SELECTS)
SCFREE_FLOATING_PAIRS(SCFREE_DIVIDES_FLOATS)
SCFREE_MATH_OF_TWO(float, float, float)
#if SCFREE_F64
SCFREE_FMA_TO_DOUBLE(float, float)
SCFREE_MATH_IN_DOUBLES(float, double)
SCFREE_MATH_IN_DOUBLES(double, float)
SCFREE_MATH_IN_DOUBLES(double, double)
#endif
// clang-format on

// PoCL 3.1's own roundings miscompile a constant that no integer holds.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define SCFREE_ROUNDS_FLOATS(name) __builtin_##name##f
#define SCFREE_ROUNDS_DOUBLES(name) __builtin_##name
#else
#define SCFREE_ROUNDS_FLOATS(name) name
#define SCFREE_ROUNDS_DOUBLES(name) name
#endif
#define SCFREE_ROUNDINGS(T, CALL)                                \
  SCFREE_OVERLOAD T scfree_floor(T x) { return CALL(floor)(x); } \
  SCFREE_OVERLOAD T scfree_ceil(T x) { return CALL(ceil)(x); }   \
  SCFREE_OVERLOAD T scfree_trunc(T x) { return CALL(trunc)(x); } \
  SCFREE_OVERLOAD T scfree_round(T x) { return CALL(round)(x); } \
  SCFREE_OVERLOAD T scfree_rint(T x) { return CALL(rint)(x); }
SCFREE_ROUNDINGS(float, SCFREE_ROUNDS_FLOATS)
#if SCFREE_F64
SCFREE_ROUNDINGS(double, SCFREE_ROUNDS_DOUBLES)
#endif

// A value whose type chooses between a helper's overloads.
typedef struct {
  char unused;
} ScfreeTag_float;
typedef struct {
  char unused;
} ScfreeTag_double;
#if SCFREE_F64
#define SCFREE_IS_DOUBLE(value) __builtin_types_compatible_p(__typeof__(value), double)
#define SCFREE_REAL_IF(is_double) \
  __builtin_choose_expr(is_double, (ScfreeTag_double){0}, (ScfreeTag_float){0})
#else
#define SCFREE_REAL_IF(is_double) \
  (ScfreeTag_float) { 0 }
#endif
