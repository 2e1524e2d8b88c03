// Files and comparisons for the tests of the drivers on tables.
#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "program.hpp"

namespace scfree::test {

using Json = nlohmann::json;

/// A folder that can hold raw floats in two blobs, whose rows follow no pattern.
struct Blobs : Shell {
  /// Returns the blob of each row: 0 around 0, and 1 around 100.
  std::vector<int> write_blobs(const std::string& name, int rows, int width) const {
    std::mt19937 random;
    std::vector<int> blobs(rows);
    std::ofstream file(*this / name, std::ios::binary);
    std::vector<float> row(width);
    for (int& blob : blobs) {
      blob = static_cast<int>(random() % 2);
      for (float& value : row) value = static_cast<float>(100 * blob + random() * 0x1p-32);
      file.write(reinterpret_cast<const char*>(row.data()), std::ssize(row) * 4);
    }
    return blobs;
  }

  /// Whether a .npy of labels divides the rows as `blobs` does.
  bool labels_follow(const std::string& name, const std::vector<int>& blobs) const {
    const std::string bytes = read(name);
    const auto* labels = reinterpret_cast<const int*>(bytes.data() + bytes.size()) - blobs.size();
    return bytes.size() == 128 + 4 * blobs.size() &&
           std::equal(blobs.begin(), blobs.end(), labels, [&](int blob, int label) {
             return label == (blob == blobs[0] ? labels[0] : 1 - labels[0]);
           });
  }
};

/// Checks that two results, or parts of them, have the same numbers but for rounding.
inline void check_same(Json found, Json expected, double tolerance) {
  for (Json* result : {&found, &expected}) {
    if (result->is_object()) result->erase("run");
    *result = result->flatten();
  }
  REQUIRE(found.size() == expected.size());
  for (const auto& item : expected.items()) {
    const std::string& place = item.key();
    const Json& value = item.value();
    INFO(place);
    if (value.is_number_float()) {
      CHECK(found[place].get<double>() == doctest::Approx(value.get<double>()).epsilon(tolerance));
    } else {
      CHECK(found[place] == value);
    }
  }
}

/// The sum of a count over the workers of one kind.
inline double total_of(const Json& result, const char* kind, const char* count) {
  double total = 0;
  for (const Json& worker : result["run"]["workers"])
    total += worker["kind"] == kind ? worker[count].get<double>() : 0;
  return total;
}

}  // namespace scfree::test
