// The quick way through plain cells, against the general one and the C library.
#include <doctest/doctest.h>

#include <bit>
#include <cstdlib>
#include <random>
#include <string>

#include "io/text/plain_cell.hpp"

namespace scfree::io {
namespace {

TEST_CASE("a padded cell is what it is alone, whatever follows it") {
  std::mt19937 random(1);
  constexpr std::string_view rare = "-.,+e \xc2/:";
  int plain = 0;
  for (int trial = 0; trial < 100'000; ++trial) {
    std::string text(2 * overread, ' ');
    for (char& character : text)
      character = random() % 40 == 0 ? rare[random() % rare.size()]
                                     : static_cast<char>('0' + random() % 10);
    const std::size_t size = random() % (trial % 4 == 0 ? 40 : 18);
    if (random() % 2 == 0) text[0] = '-';
    if (random() % 4 != 0) text[random() % (size + 1)] = '.';
    if (size > 4 && random() % 4 == 0) text.replace(size - 4, 2, random() % 2 == 0 ? "e-" : "E+");
    const std::string_view cell(text.data(), size);

    const Traits traits = traits_of(cell);
    if (traits_of_padded(cell) != traits) FAIL("the traits of ", cell);
    const bool has_bare_exponent =
        cell.find_first_of("+-", 1) != cell.npos && cell.find_first_of("eE") == cell.npos;
    if (!is_number(classify(cell)) || cell.find(',') != cell.npos || has_bare_exponent) continue;
    ++plain;
    const std::string alone(cell);
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    if (bits(parse_padded<double>(cell, '.')) != bits(std::strtod(alone.c_str(), nullptr)) ||
        bits(parse_padded<float>(cell, '.')) != bits(std::strtof(alone.c_str(), nullptr)))
      FAIL("the value of ", cell);
  }
  CHECK(plain > 50'000);
}

}  // namespace
}  // namespace scfree::io
