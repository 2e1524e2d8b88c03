// Counts how often each last digit ends the first million squares.
#include <iostream>
#include <vector>

#include <scfree/scfree.hpp>

SCFREE_FUNCTION(count_last_digit, (In<long> number, Sum<int> counts),
                { emit(counts, number[0] % 10, 1); });

int main() {
  std::vector<long> squares(1'000'000);
  for (long i = 0; i < std::ssize(squares); ++i) squares[i] = i * i;

  scfree::Runtime runtime;
  std::vector<long> counts(10);
  scfree::reduce(runtime, count_last_digit, std::ssize(squares), squares, counts);
  for (const long count : counts) std::cout << count << '\n';
}
