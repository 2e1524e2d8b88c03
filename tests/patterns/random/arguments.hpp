// The arguments of one run of a random function.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <scfree/scfree.hpp>

#include "values.hpp"

namespace scfree::test {

enum class Contents {
  seeded,  ///< The same in every run with one seed.
  stale,   ///< Different in every run, so that an output that keeps any of them is noticed.
};

struct Shape {
  std::string name;
  Index rows;
  Index columns = 1;
  Contents contents = Contents::seeded;
};

/// Makes arguments of hard values, which depend on the seed and the name, and keeps them alive.
class Arguments {
 public:
  Arguments(Runtime& runtime, unsigned seed) : runtime_(runtime), seed_(seed) {}

  /// The values of that name, which the first call makes.
  template <class T>
  Values& values(const Shape& shape) {
    return values(format_of<T>, shape);
  }

  template <class T>
  Array<T>& array(const Shape& shape) {
    return keep<Array<T>, T>(shape, runtime_, values<T>(shape).template as<const T>(),
                             shape.columns);
  }

  template <class T>
  Grid<T>& grid(const std::string& name, const std::vector<Index>& extents) {
    const Shape shape{name, cells_in(extents)};
    return keep<Grid<T>, T>(shape, runtime_, extents, values<T>(shape).template as<const T>());
  }

  /// `Nodes` or `Edges` of `T`.
  template <class Rows, class T, int Arity>
  Rows& on_mesh(const Mesh<Arity>& mesh, const Shape& shape) {
    return keep<Rows, T>(shape, mesh, values<T>(shape).template as<const T>());
  }

  /// Two tables, for tasks to choose from.
  template <class T>
  std::array<Shared<T>, 2> shared(const Shape& shape) {
    const auto table = [&](const std::string& name) {
      const std::span<T> hard = values<T>({name, shape.rows, shape.columns}).template as<T>();
      return Shared<T>(std::vector(hard.begin(), hard.end()));
    };
    return {table(shape.name), table("second " + shape.name)};
  }

  // Each call starts the totals anew.
  template <class T>
  auto sums(const Shape& shape) {
    using Whole = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    return totals<std::conditional_t<std::is_floating_point_v<T>, double, Whole>>(shape, 0);
  }
  template <class T>
  std::span<T> minima(const Shape& shape) {
    return totals(shape, std::numeric_limits<T>::max());
  }
  template <class T>
  std::span<T> maxima(const Shape& shape) {
    return totals(shape, std::numeric_limits<T>::lowest());
  }

  /// `count` ends of edges, with self-loops and isolated nodes.
  std::vector<int> ends(int nodes, int count, bool has_hub) const;

  Results results();

  static Index cells_in(const std::vector<Index>& extents);

 private:
  Values& values(Format format, const Shape& shape);

  template <class T>
  std::span<T> totals(const Shape& shape, T start) {
    const std::span<T> totals = values<T>(shape).template as<T>();
    std::ranges::fill(totals, start);
    return totals;
  }

  template <class Container, class T, class... Parameters>
  Container& keep(const Shape& shape, Parameters&&... parameters) {
    const auto container = std::make_shared<Container>(std::forward<Parameters>(parameters)...);
    T* const result = values<T>(shape).template as<T>().data();
    gathers_.emplace_back([container, result] { std::ranges::copy(container->gather(), result); });
    return *container;
  }

  Runtime& runtime_;
  unsigned seed_;
  Results values_;
  std::vector<std::function<void()>> gathers_;
};

}  // namespace scfree::test
