#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::detail {

/// Something that took a while.
struct Span {
  std::string_view name;
  double begin = 0;
  double end = 0;
  Index amount = 0;  ///< In the unit of its track.
};

/// Lanes of a trace that belong together, such as a worker's slots. Each lane has one writer.
class Track {
 public:
  struct alignas(64) Lane {
    std::vector<Span> spans;
    bool overflowed = false;
  };

  Track(std::string name, std::string unit, int lanes)
      : name_(std::move(name)), unit_(std::move(unit)), lanes_(lanes) {}

  const std::string& name() const { return name_; }
  const std::string& unit() const { return unit_; }
  const std::vector<Lane>& lanes() const { return lanes_; }

  /// The span's name must outlive the track. A lane that is full keeps its earliest spans.
  void add(std::size_t lane, const Span& span) {
    Lane& own = lanes_[lane];
    own.overflowed = own.spans.size() >= max_spans / lanes_.size();
    if (!own.overflowed) own.spans.push_back(span);
  }

 private:
  /// Keeps a trace small enough for a browser to open.
  static constexpr std::size_t max_spans = 500'000;

  std::string name_;
  std::string unit_;
  std::vector<Lane> lanes_;
};

}  // namespace scfree::detail
