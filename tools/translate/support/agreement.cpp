// Checks that the ranks have reached the same loop, with the same arguments.
#include <fmt/core.h>

#include <atomic>

#include <scfree/detail/translated.hpp>
#include <scfree/error.hpp>

#include "base/hash.hpp"
#include "cluster/ranks.hpp"

namespace scfree::translated {
namespace {

std::atomic<std::uint64_t> own_rows_calls{0};

/// The values of a row of `length` that lie in any of `footprints`, in order.
std::vector<Range> runs_of(Footprints footprints, Index length) {
  std::vector<Range> runs;
  for (const Footprint& one : footprints) {
    const Range inside{std::max<Index>(one.first, 0), std::min(one.last, length - 1) + 1};
    if (one.step == 0) runs.push_back(inside);
    for (Index begin = one.first; one.step > 0 && begin < inside.end; begin += one.step)
      runs.push_back({std::max(begin, inside.begin), std::min(begin + one.width, inside.end)});
  }
  std::ranges::sort(runs, {}, &Range::begin);
  std::vector<Range> joined;
  for (const Range& run : runs) {
    if (run.end <= run.begin) continue;
    if (joined.empty() || run.begin > joined.back().end) joined.push_back(run);
    joined.back().end = std::max(joined.back().end, run.end);
  }
  return joined;
}

}  // namespace

std::uint64_t hash_of(std::span<const std::byte> bytes, std::uint64_t seed) {
  return detail::Hash(seed, bytes).value();
}

void require_same(const std::vector<Fingerprint>& fingerprints, std::string_view advice) {
  const Cluster& cluster = runtime().cluster();
  std::vector<std::uint64_t> own;
  own.reserve(fingerprints.size());
  for (const Fingerprint& one : fingerprints) own.push_back(one.hash);
  const auto difference = detail::ClusterAccess::ranks(cluster)->compare([&] { return own; });
  if (!difference) return;
  throw InputError(fmt::format("ranks {} and {} differ in {}; {}", cluster.rank(), difference->rank,
                               fingerprints[std::min(difference->position, own.size() - 1)].name,
                               advice));
}

void count_call() { ++own_rows_calls; }

std::uint64_t Loop::hash_of_rows(std::span<const std::byte> rows, Index row_length, Index size,
                                 Footprints reads) {
  const std::vector<Range> runs = runs_of(reads, row_length);
  if (!runs.empty() && runs.front().size() == row_length) return hash_of(rows);
  detail::Hash hash;
  for (; !rows.empty(); rows = rows.subspan(row_length * size)) {
    for (const Range& run : runs) hash.add(rows.subspan(run.begin * size, run.size() * size));
  }
  return hash.value();
}

void Loop::note(const char* name, std::uint64_t hash) {
  fingerprints_.push_back({fmt::format("\"{}\"", name), hash});
}

bool Loop::needs_marks() const {
  return detail::ClusterAccess::ranks(runtime().cluster())->any(!marks_.empty());
}

void Loop::agree() {
  if (runtime().cluster().size() == 1) return;
  const std::span place = std::as_bytes(std::span(place_));
  if (distribution_ == Distribution::own_rows) {
    return require_same({{"the loop that they have reached", hash_of(place, own_rows_calls)}},
                        "under own_rows a rank must reach every loop, even if it has no row");
  }
  fingerprints_.insert(fingerprints_.begin(),
                       {{"the loop that they have reached", hash_of(place)},
                        {"the number of iterations", static_cast<std::uint64_t>(count_)}});
  require_same(fingerprints_,
               "every rank must pass the same arguments, unless each has rows of its own and the "
               "pragma has the clause own_rows");
}

}  // namespace scfree::translated
