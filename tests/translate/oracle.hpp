// Calls a translated function and its original on copies of the same arguments, and compares all.
#pragma once

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <cmath>
#include <cstring>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include <scfree/detail/translated.hpp>

#include "setups.hpp"

namespace scfree::test {

/// What the C compiler has made of `name`.
template <class T>
T* original(const char* name) {
  static void* const module = dlopen(ORIGINALS, RTLD_NOW | RTLD_LOCAL);
  REQUIRE_MESSAGE(module != nullptr, ORIGINALS, " does not load");
  void* const symbol = dlsym(module, name);
  REQUIRE(symbol != nullptr);
  return reinterpret_cast<T*>(symbol);
}

/// Integers lie from `low` to `high`, which is left out.
template <class T>
std::vector<T> random_values(std::size_t count, double low, double high, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    const double drawn = std::uniform_real_distribution(low, high)(random);
    value = static_cast<T>(std::is_integral_v<T> ? std::floor(drawn) : drawn);
  }
  return values;
}

/// Floating values may differ by the rounding of a sum; all else has the same bytes.
template <class T>
bool agrees(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    const double tolerance = sizeof(T) == sizeof(float) ? 2e-5 : 1e-10;
    return a == b || (std::isnan(a) && std::isnan(b)) ||
           std::abs(a - b) <= tolerance * (1 + std::abs(b));
  } else {
    return std::ranges::equal(std::as_bytes(std::span(&a, 1)), std::as_bytes(std::span(&b, 1)));
  }
}

template <class T>
bool agrees(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(a, b, [](const T& x, const T& y) { return agrees(x, y); });
}

template <class Parameter, class T>
Parameter passed(T& argument) {
  if constexpr (requires { argument.data(); }) {
    return reinterpret_cast<Parameter>(argument.data());
  } else {
    return argument;
  }
}

/// The elements that this rank's devices, or its threads, have run.
inline Index elements_on(std::string_view kind) {
  Index sum = 0;
  for (const WorkerReport& worker : translated::runtime().report().workers)
    sum += worker.kind == kind ? worker.elements : 0;
  return sum;
}

/// Checks at its end that loops have run since its start, on a device if there is one.
class WorkCheck {
 public:
  WorkCheck() = default;
  WorkCheck(const WorkCheck&) = delete;
  WorkCheck& operator=(const WorkCheck&) = delete;
  ~WorkCheck() { CHECK(elements_on(kind_) > before_); }

 private:
  static std::string_view kind() {
    const char* const path = std::getenv("SCFREE_DEVICE");
    return path == nullptr || std::string_view(path) == "cpu" ? "cpu" : "opencl";
  }

  std::string_view kind_ = kind();
  Index before_ = elements_on(kind_);
};

/// The message that `action` gives to the handler; empty if there is none.
template <class Action>
std::string error_of(const Action& action) {
  static std::string last_error;
  last_error.clear();
  scfree_set_error_handler([](const char* message) { last_error = message; });
  action();
  scfree_set_error_handler(nullptr);
  return last_error;
}

inline void check_error(const std::string& error, std::initializer_list<const char*> parts) {
  for (const char* part : parts)
    CHECK_MESSAGE(error.find(part) != std::string::npos, error, " lacks: ", std::string(part));
}

/// Vectors are passed as pointers.
template <class Result, class... Parameters, class... Arguments>
void compare(Result (*translation)(Parameters...), Result (*source)(Parameters...),
             const Arguments&... arguments) {
  const auto call = [&](Result (*function)(Parameters...)) {
    std::tuple<Arguments...> own(arguments...);
    const auto run = [&](Arguments&... each) { return function(passed<Parameters>(each)...); };
    if constexpr (std::is_void_v<Result>) {
      std::apply(run, own);
      return own;
    } else {
      const Result result = std::apply(run, own);
      return std::tuple_cat(own, std::tuple(result));
    }
  };
  REQUIRE((translation != source));
  const auto ours = call(translation);
  const auto theirs = call(source);
  [&]<std::size_t... Place>(std::index_sequence<Place...>) {
    const std::array agreement{agrees(std::get<Place>(ours), std::get<Place>(theirs))...};
    const auto first_to_differ = std::ranges::find(agreement, false) - agreement.begin();
    CHECK(first_to_differ == agreement.size());
  }
  (std::make_index_sequence<std::tuple_size_v<decltype(ours)>>{});
}

#define COMPARE(function, ...) \
  compare(function, original<decltype(function)>(#function), __VA_ARGS__)

}  // namespace scfree::test
