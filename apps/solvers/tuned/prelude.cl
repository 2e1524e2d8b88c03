// What the tuned kernels' texts start with.

// Loops that are unrolled whole, so that their arrays stay in registers, and loops that are not.

#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)
#define IN_TURN(index, count) _Pragma("unroll 1") for (int index = 0; index < (count); ++index)

#define CEIL_DIV(value, divisor) (((value) + (divisor)-1) / (divisor))

// An array that lives across barriers. PoCL 3.1 can crash on one that is aligned beyond its values.
#define PRIVATE_ARRAY(Type, name, count) Type name[count] __attribute__((aligned(sizeof(Type))))

#define PASTE(a, b) a##b
#define VECTOR_OF(Type, size) PASTE(Type, size)
typedef VECTOR_OF(SCFREE_REAL, 4) real4;
