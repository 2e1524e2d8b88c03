#include "arguments.hpp"

#include <numeric>
#include <random>

namespace scfree::test {

Values& Arguments::values(Format format, const Shape& shape) {
  static unsigned stale_seed = 0;
  const auto [place, is_new] = values_.try_emplace(shape.name, format, shape.rows, shape.columns);
  if (is_new) {
    unsigned seed = shape.contents == Contents::stale ? ++stale_seed : seed_;
    for (const char letter : shape.name) seed = 131 * seed + letter;
    place->second.fill_with_hard_values(seed);
  }
  return place->second;
}

std::vector<int> Arguments::ends(int nodes, int count, bool has_hub) const {
  constexpr int hub = 7;
  std::mt19937 random(seed_);
  std::vector<int> ends(count);
  for (int& end : ends)
    end = has_hub && random() % 16 == 0 ? hub : static_cast<int>(random() % nodes);
  return ends;
}

Results Arguments::results() {
  for (const auto& gather : gathers_) gather();
  return values_;
}

Index Arguments::cells_in(const std::vector<Index>& extents) {
  return std::reduce(extents.begin(), extents.end(), Index{1}, std::multiplies());
}

}  // namespace scfree::test
