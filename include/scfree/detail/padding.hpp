// A struct's padding may hold anything, so two that are equal need not have equal bytes.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace scfree::detail {

/// Ones in the bytes of a `T` that belong to members, and zeros in the others.
template <class T>
std::array<unsigned char, sizeof(T)> member_mask() {
  using Bytes = std::array<unsigned char, sizeof(T)>;
#if __has_builtin(__builtin_clear_padding)
  alignas(T) Bytes mask;
  mask.fill(0xff);
  __builtin_clear_padding(reinterpret_cast<T*>(mask.data()));
  return mask;
#else
  // To Clang, the bytes of a constant are constants unless they are padding.
  constexpr Bytes mask = [] {
    const auto bytes = __builtin_bit_cast(Bytes, T{});
    Bytes members{};
    for (std::size_t i = 0; i < sizeof(T); ++i)
      members[i] = __builtin_constant_p(+bytes[i]) ? 0xff : 0;
    return members;
  }();
  return mask;
#endif
}

template <class T>
void clear_padding(std::byte* values, std::size_t count) {
  // Whole words, where the type has them.
  using Word = std::conditional_t<sizeof(T) % 4 == 0, std::uint32_t, unsigned char>;
  const auto mask = std::bit_cast<std::array<Word, sizeof(T) / sizeof(Word)>>(member_mask<T>());
  for (; count > 0; --count) {
    for (const Word members : mask) {
      Word word = 0;
      std::memcpy(&word, values, sizeof word);
      word &= members;
      std::memcpy(values, &word, sizeof word);
      values += sizeof word;
    }
  }
}

}  // namespace scfree::detail
