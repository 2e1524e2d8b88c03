#include "report/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <utility>

#include "report/json.hpp"

namespace scfree::detail {

Trace::Trace(bool enabled)
    : enabled_(enabled),
      steps_(add_track("master", "elements", 1)),
      messages_(add_track("MPI", "bytes", 1)) {}

Track* Trace::add_track(std::string name, std::string unit, int lanes) {
  return enabled_ ? &tracks_.emplace_back(std::move(name), std::move(unit), lanes) : nullptr;
}

std::string_view Trace::keep(std::string_view name) {
  return enabled_ ? std::string_view(*names_.emplace(name).first) : "";
}

void Trace::add_step(std::string_view name, double begin, Index elements) {
  if (enabled_) steps_->add(0, {keep(name), begin, now(), elements});
}

void Trace::add_message(std::string_view name, double begin, Index bytes) {
  if (enabled_) messages_->add(0, {keep(name), begin, now(), bytes});
}

bool Trace::overflowed() const {
  return std::ranges::any_of(tracks_, [](const Track& track) {
    return std::ranges::any_of(track.lanes(), &Track::Lane::overflowed);
  });
}

std::string Trace::events(int rank) const {
  // Viewers take process 0 for the system's own, and want thread numbers unique over all.
  const int process = rank + 1;
  Index thread = Index{process} * 100'000;
  std::string text = fmt::format(
      R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"rank {}"}}}})", process, rank);
  const auto out = std::back_inserter(text);
  // In whole nanoseconds, so that rounding cannot make neighbours overlap.
  const auto nanoseconds = [&](double time) { return std::round((time - origin_) * 1e9); };
  std::map<std::string_view, std::string> quoted;

  for (const Track& track : tracks_) {
    for (std::size_t i = 0; i < track.lanes().size(); ++i) {
      const std::vector<Span>& spans = track.lanes()[i].spans;
      if (spans.empty()) continue;
      const std::string lane =
          track.lanes().size() == 1 ? track.name() : fmt::format("{} {}", track.name(), i);
      const std::string place = fmt::format(R"("pid":{},"tid":{})", process, ++thread);
      fmt::format_to(out,
                     ",\n"
                     R"({{"ph":"M","name":"thread_name",{},"args":{{"name":{}}}}})",
                     place, json_string(lane));
      for (const Span& span : spans) {
        std::string& name = quoted[span.name];
        if (name.empty()) name = json_string(span.name);
        fmt::format_to(out,
                       ",\n"
                       R"({{"ph":"X","name":{},{},"ts":{:.3f},"dur":{:.3f},"args":{{"{}":{}}}}})",
                       name, place, nanoseconds(span.begin) / 1e3,
                       (nanoseconds(span.end) - nanoseconds(span.begin)) / 1e3, track.unit(),
                       span.amount);
      }
    }
  }
  return text;
}

}  // namespace scfree::detail
