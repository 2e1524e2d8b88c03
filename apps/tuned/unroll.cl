// Loops that are unrolled whole, so that their arrays stay in registers, and loops that are not.

#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)
#define IN_TURN(index, count) _Pragma("unroll 1") for (int index = 0; index < (count); ++index)

#define CEIL_DIV(value, divisor) (((value) + (divisor)-1) / (divisor))
