// The instruction sets that lanes run on: the few operations on one register that a compiler
// translates well only inside a function compiled for that set.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <scfree/detail/export.hpp>

#define SCFREE_DETAIL_INLINE [[gnu::always_inline]] inline

// A loop around user code: everything is inlined into it, and no multiply and add are contracted.
// Clang contracts only within one expression, which SCFREE_DETAIL_EXACT turns off in a body.
#if defined(__clang__)
#define SCFREE_DETAIL_LOOP gnu::flatten
#define SCFREE_DETAIL_EXACT _Pragma("clang fp contract(off)")
#else
#define SCFREE_DETAIL_LOOP gnu::flatten, gnu::optimize("fp-contract=off")
#define SCFREE_DETAIL_EXACT
#endif

// Where -march gives plain code fused instructions, GCC's vectorizer uses them all the same, for
// a b - c beside a b + c. Lanes are vectors already.
#if !defined(__clang__) && defined(__x86_64__) && defined(__FP_FAST_FMA)
#define SCFREE_DETAIL_PLAIN_LOOP gnu::flatten, gnu::optimize("fp-contract=off", "no-tree-vectorize")
#define SCFREE_DETAIL_VECTOR_LOOP SCFREE_DETAIL_PLAIN_LOOP
#else
#define SCFREE_DETAIL_PLAIN_LOOP SCFREE_DETAIL_LOOP
#if defined(__clang__)
#define SCFREE_DETAIL_VECTOR_LOOP SCFREE_DETAIL_LOOP
#else
// At -O2 GCC would vectorize only loops whose length it knows.
#define SCFREE_DETAIL_VECTOR_LOOP \
  gnu::flatten, gnu::optimize("fp-contract=off", "tree-vectorize", "vect-cost-model=dynamic")
#endif
#endif

// Before a loop whose iterations do not depend on each other.
#if defined(__clang__)
#define SCFREE_DETAIL_INDEPENDENT
#else
#define SCFREE_DETAIL_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace scfree::detail {

template <class T, std::size_t Bytes>
using Register [[gnu::vector_size(Bytes)]] = T;

/// The 16 bytes of a register within which values are cheap to shuffle.
struct [[gnu::may_alias]] Piece {
  std::byte bytes[16];
};

enum class Comparison { less, less_equal, equal };

// Registers pass by reference: by value, their calling convention would depend on the target.
// NOLINTBEGIN(bugprone-macro-parentheses): `attributes` is no expression.
#define SCFREE_DETAIL_REGISTER_OPERATIONS(loop, attributes)                                  \
  template <class Body>                                                                      \
  [[loop]] attributes static void run(const Body& body) {                                    \
    body();                                                                                  \
  }                                                                                          \
  template <class R, class T>                                                                \
  attributes static void broadcast(R& out, T value) {                                        \
    out = value - R{}; /* Subtracting zero keeps the sign of a zero. */                      \
  }                                                                                          \
  template <class To, class From>                                                            \
  attributes static void convert(To& out, const From& in) {                                  \
    out = __builtin_convertvector(in, To);                                                   \
  }                                                                                          \
  template <Comparison Test, class C, class R>                                               \
  attributes static void choose(R& out, const C& a, const C& b, const R& yes, const R& no) { \
    if constexpr (Test == Comparison::less) out = a < b ? yes : no;                          \
    if constexpr (Test == Comparison::less_equal) out = a <= b ? yes : no;                   \
    if constexpr (Test == Comparison::equal) out = a == b ? yes : no;                        \
  }

// `registers` are those that the two named instructions can use; -march may give "v" more.
#define SCFREE_DETAIL_AVX_OPERATIONS(attributes, rounding, inserting, registers)                 \
  SCFREE_DETAIL_REGISTER_OPERATIONS(SCFREE_DETAIL_LOOP, attributes)                              \
  template <class R>                                                                             \
  attributes static void multiply_add(R& sum, const R& a, const R& b) {                          \
    R result = sum;                                                                              \
    if constexpr (sizeof(a[0]) == sizeof(float)) {                                               \
      asm("vfmadd231ps %2, %1, %0" : "+v"(result) : "v"(a), "v"(b));                             \
    } else {                                                                                     \
      asm("vfmadd231pd %2, %1, %0" : "+v"(result) : "v"(a), "v"(b));                             \
    }                                                                                            \
    sum = result;                                                                                \
  }                                                                                              \
  template <class R>                                                                             \
  attributes static void square_root(R& value) {                                                 \
    R result;                                                                                    \
    if constexpr (sizeof(value[0]) == sizeof(float)) {                                           \
      asm("vsqrtps %1, %0" : "=v"(result) : "v"(value));                                         \
    } else {                                                                                     \
      asm("vsqrtpd %1, %0" : "=v"(result) : "v"(value));                                         \
    }                                                                                            \
    value = result;                                                                              \
  }                                                                                              \
  template <class R>                                                                             \
  attributes static void round(R& value) {                                                       \
    R result;                                                                                    \
    if constexpr (sizeof(value[0]) == sizeof(float)) {                                           \
      asm(rounding "ps $8, %1, %0" : "=" registers(result) : registers(value));                  \
    } else {                                                                                     \
      asm(rounding "pd $8, %1, %0" : "=" registers(result) : registers(value));                  \
    }                                                                                            \
    value = result;                                                                              \
  }                                                                                              \
  /* With a NaN, or two zeros, these keep `value`, as a comparison and a choice would. */        \
  template <bool Greatest, class R>                                                              \
  attributes static void keep_extreme(R& value, const R& other) {                                \
    constexpr bool single = sizeof(value[0]) == sizeof(float);                                   \
    R result = value;                                                                            \
    if constexpr (Greatest && single) asm("vmaxps %0, %1, %0" : "+v"(result) : "v"(other));      \
    if constexpr (Greatest && !single) asm("vmaxpd %0, %1, %0" : "+v"(result) : "v"(other));     \
    if constexpr (!Greatest && single) asm("vminps %0, %1, %0" : "+v"(result) : "v"(other));     \
    if constexpr (!Greatest && !single) asm("vminpd %0, %1, %0" : "+v"(result) : "v"(other));    \
    value = result;                                                                              \
  }                                                                                              \
  /* Place 0 comes first. A compiler would load each piece and then shuffle it, which is slower. \
   */                                                                                            \
  template <std::size_t Place, class R>                                                          \
  attributes static void load_piece(R& value, const Piece& piece) {                              \
    R result;                                                                                    \
    if constexpr (Place == 0) {                                                                  \
      asm("vmovups %1, %x0" : "=v"(result) : "m"(piece));                                        \
    } else {                                                                                     \
      asm(inserting " %3, %2, %1, %0"                                                            \
          : "=" registers(result)                                                                \
          : registers(value), "m"(piece), "i"(Place));                                           \
    }                                                                                            \
    value = result;                                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// An instruction set whose lane types fill two registers with 32-bit values. Two independent
/// registers hide the latency of a dependent chain, and halve the cost of the user's inner loops.
template <std::size_t Bytes>
struct RegisterPair {
  static constexpr std::size_t register_bytes = Bytes;
  static constexpr int lanes = 2 * Bytes / sizeof(float);
};

/// One element at a time: every lane type is its plain scalar.
struct Scalar {
  static constexpr int lanes = 1;
};

/// What every 64-bit processor has: SSE2 or NEON.
struct Baseline : RegisterPair<16> {
  SCFREE_DETAIL_REGISTER_OPERATIONS(SCFREE_DETAIL_PLAIN_LOOP, )

  template <class R>
  static void multiply_add(R& sum, const R& a, const R& b) {
    R result = sum;
    for (std::size_t i = 0; i < sizeof(R) / sizeof(a[0]); ++i) {
      result[i] = std::fma(a[i], b[i], result[i]);
    }
    sum = result;
  }
  template <class R>
  static void square_root(R& value) {
    R result = value;
    for (std::size_t i = 0; i < sizeof(R) / sizeof(value[0]); ++i) result[i] = std::sqrt(result[i]);
    value = result;
  }
  template <class R>
  static void round(R& value) {
    R result = value;
    for (std::size_t i = 0; i < sizeof(R) / sizeof(value[0]); ++i) result[i] = std::rint(result[i]);
    value = result;
  }
  template <bool Greatest, class R>
  static void keep_extreme(R& value, const R& other) {
    value = (Greatest ? value < other : other < value) ? other : value;
  }
  template <std::size_t Place, class R>
  static void load_piece(R& value, const Piece& piece) {
    std::memcpy(&value, &piece, sizeof piece);
  }
  template <class R>
  static bool has_bits(const R& value) {
    const auto words = reinterpret_cast<Register<std::uint64_t, 16>>(value);
    return (words[0] | words[1]) != 0;
  }
};

#if defined(__x86_64__)
// NOLINTBEGIN(bugprone-branch-clone): the branches differ in their assembly.
struct Avx2 : RegisterPair<32> {
  SCFREE_DETAIL_AVX_OPERATIONS([[gnu::target("avx2,fma")]], "vround", "vinsertf128", "x")

  template <class R>
  [[gnu::target("avx2")]] static bool has_bits(const R& value) {
    bool none = false;
    asm("vptest %1, %1" : "=@ccz"(none) : "x"(value));
    return !none;
  }
};

struct Avx512 : RegisterPair<64> {
  SCFREE_DETAIL_AVX_OPERATIONS([[gnu::target("avx2,fma,avx512f,avx512dq,avx512vl,avx512bw")]],
                               "vrndscale", "vinsertf32x4", "v")

  template <class R>
  [[gnu::target("avx512f")]] static bool has_bits(const R& value) {
    std::uint16_t words = 0;
    asm("vptestmd %1, %1, %0" : "=k"(words) : "v"(value));
    return words != 0;
  }
};
// NOLINTEND(bugprone-branch-clone)

/// The widest registers for plain code that come without fused instructions.
struct PlainVectors {
  static constexpr std::size_t register_bytes = Avx2::register_bytes;

  template <class Body>
  [[SCFREE_DETAIL_VECTOR_LOOP, gnu::target("avx2")]] static void run(const Body& body) {
    body();
  }
};
#else
using PlainVectors = Baseline;
#endif

/// Calls `visit` with the instruction set whose registers have `register_bytes` bytes.
template <class Visitor>
void with_instruction_set([[maybe_unused]] std::size_t register_bytes, const Visitor& visit) {
#if defined(__x86_64__)
  if (register_bytes == Avx512::register_bytes) return visit(Avx512{});
  if (register_bytes == Avx2::register_bytes) return visit(Avx2{});
#endif
  visit(Baseline{});
}

}  // namespace scfree::detail
