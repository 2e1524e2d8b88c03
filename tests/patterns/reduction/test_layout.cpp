#include <doctest/doctest.h>

#include "codegen/layout.hpp"

namespace scfree::detail {

TEST_CASE("local memory goes to the tables with the most accesses a byte, while they fit") {
  const auto places_with = [](std::array<double, 3> accesses) {
    std::vector<Parameter> tables;
    for (const Index rows : {100, 200, 400}) {
      tables.push_back({.name = "table",
                        .role = Role::table,
                        .type = device_type<float>(),
                        .rows = rows,
                        .accesses = accesses.at(tables.size())});
    }
    return place_parameters(tables, 1, 2000);
  };
  using enum Place;
  CHECK(places_with({1, 1, 1}) == std::vector{local, local, global});
  CHECK(places_with({1, 3, 400}) == std::vector{local, global, local});
}

}  // namespace scfree::detail
