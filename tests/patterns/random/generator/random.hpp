#pragma once

#include <initializer_list>
#include <iterator>
#include <random>

namespace scfree::generator {

/// Choices that depend on the seed alone. The standard's distributions vary with the library.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  int below(int count) { return static_cast<int>(engine_() % count); }
  bool one_in(int count) { return below(count) == 0; }

  template <class Choices>
  auto pick(const Choices& choices) {
    return std::data(choices)[below(std::ssize(choices))];
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick<std::initializer_list<T>>(choices);
  }

 private:
  std::mt19937 engine_;
};

}  // namespace scfree::generator
