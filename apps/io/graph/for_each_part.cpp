#include "io/graph/for_each_part.hpp"

#include "io/split_over_threads.hpp"

namespace scfree::io {

void for_each_part(std::int64_t parts, int threads, const std::function<void(std::int64_t)>& body) {
  split_over_threads(parts, threads, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t part = begin; part < end; ++part) body(part);
  });
}

}  // namespace scfree::io
