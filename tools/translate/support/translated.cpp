#include <fmt/core.h>

#include <atomic>
#include <mutex>

#include <scfree/detail/translated.hpp>
#include <scfree/error.hpp>

#include "codegen/failed_check.hpp"

namespace scfree::translated {
namespace {

std::atomic<void (*)(const char*)> error_handler{nullptr};

bool share_bytes(const Memory& a, const Memory& b) {
  const std::less<> before;
  return a.bytes > 0 && b.bytes > 0 && before(a.begin, b.begin + b.bytes) &&
         before(b.begin, a.begin + a.bytes);
}

void flip_bits(std::span<std::byte> bytes, std::span<const std::byte> flips) {
  std::ranges::transform(bytes, flips, bytes.begin(), std::bit_xor{});
}

/// `from` has rows of `columns` values, each of `size` bytes.
void transpose(std::span<const std::byte> from, Index columns, Index size,
               std::span<std::byte> to) {
  const Index rows = std::ssize(from) / size / columns;
  for (Index row = 0; row < rows; ++row) {
    for (Index column = 0; column < columns; ++column)
      std::copy_n(&from[(row * columns + column) * size], size, &to[(column * rows + row) * size]);
  }
}

}  // namespace

Runtime& runtime() {
  static Runtime shared;
  return shared;
}

Loop::Loop(const char* place, Index count, Distribution distribution)
    : place_(place),
      count_(std::max<Index>(count, 0)),
      distribution_(distribution),
      is_divided_(distribution == Distribution::replicated && count > 0 &&
                  runtime().cluster().size() > 1) {}

void Loop::require(bool holds, const char* problem) const {
  if (count_ > 0 && !holds) throw InputError(problem);
}

void Loop::require_bytes(const Memory& memory, Index first, Index last, Index size) const {
  if (count_ == 0 || last < first || memory.array != nullptr) return;
  const Index length = std::ssize(all_bytes(memory)) / size;
  if (memory.begin == nullptr) throw InputError(fmt::format("\"{}\" is null", memory.name));
  if (first >= 0 && last < length) return;
  if (length == 0)
    throw InputError(fmt::format("the loop uses \"{}\", whose declared length is 0", memory.name));
  const std::string values =
      first == last ? fmt::format("value {}", first) : fmt::format("values {} to {}", first, last);
  throw InputError(fmt::format("the loop uses the {} of \"{}\", which is declared with {} values",
                               values, memory.name, length));
}

void Loop::require_apart(std::initializer_list<Memory> written,
                         std::initializer_list<Memory> read) const {
  if (count_ == 0) return;
  for (const Memory& output : written) {
    for (const auto& others : {written, read}) {
      for (const Memory& other : others) {
        if (&other == &output || !share_bytes(output, other)) continue;
        throw InputError(
            fmt::format("\"{}\", which the loop writes, overlaps \"{}\"; pass separate arrays",
                        output.name, other.name));
      }
    }
  }
}

std::span<std::byte> Loop::all_bytes(const Memory& memory) {
  if (memory.start < 0)
    throw InputError(fmt::format("\"{}\" points into no array whose length is known", memory.name));
  if (memory.bytes < 0)
    throw InputError(fmt::format("the declared length of \"{}\" is negative", memory.name));
  return {memory.begin, static_cast<std::size_t>(memory.bytes)};
}

Loop::Rows Loop::rows_of(const Memory& memory, const Layout& layout, Index size) const {
  const std::span<std::byte> all = all_bytes(memory);
  Rows place{memory, layout, size};
  if (count_ == 0 || layout.columns == 0) return place;
  if (layout.columns < 0 || layout.first < 0) {
    throw InputError(fmt::format("the rows of \"{}\" start at the value {}, and are {} apart",
                                 memory.name, layout.first, layout.columns));
  }
  const std::span<std::byte> rest = all.subspan(std::min(std::ssize(all), layout.first * size));
  const Index wanted = count_ * layout.columns * size;
  place.bytes = rest.first(std::min(std::ssize(rest), wanted));
  place.is_short = std::ssize(rest) < wanted;
  place.is_whole = !place.is_short && layout.pitch == 0;
  return place;
}

void Loop::Rows::copy_to(std::span<std::byte> rows) const {
  layout.pitch == 0 ? void(std::ranges::copy(bytes, rows.begin()))
                    : transpose(bytes, layout.pitch, size, rows);
}

void Loop::Rows::copy_from(std::span<const std::byte> rows) const {
  if (bytes.empty()) return;
  rows = rows.first(bytes.size());
  layout.pitch == 0 ? void(std::ranges::copy(rows, bytes.begin()))
                    : transpose(rows, layout.columns, size, bytes);
}

Array<unsigned char>& Loop::marks_for(const void* rows) {
  const auto copy = copies_.find(rows);
  const bool is_needed = copy != copies_.end() && copy->second.layout.columns > 0 &&
                         (copy->second.is_short ||
                          (is_divided_ && std::ranges::count(changes_, rows, &Change::array) > 0));
  auto& marks =
      keep(Array<unsigned char>(runtime(), count_, is_needed ? copy->second.layout.columns : 0));
  if (is_needed) marks_[rows] = &marks;
  return marks;
}

void Loop::require_marks_inside() const {
  for (const auto& [rows, marks] : marks_) {
    const Rows& place = copies_.at(rows);
    const std::span<const unsigned char> all = marks->read();
    const auto beyond = std::find(all.begin() + std::ssize(place.bytes) / place.size, all.end(), 1);
    if (beyond == all.end()) continue;
    const Index value = place.layout.first + (beyond - all.begin());
    require_bytes(place.memory, value, value, place.size);
  }
}

/// Rows come whole from the rank that ran them, with its own contents where it wrote nothing.
void Loop::restore_unmarked(const Change& change) const {
  if (!is_divided_ || !marks_.contains(change.array)) return;
  const std::span<const unsigned char> marks = marks_.at(change.array)->read();
  const std::span<std::byte> after = change.after();
  std::vector<std::byte> before(after.size());
  change.place.copy_to(before);
  const Index size = change.place.size;
  for (Index value = 0; value < std::ssize(marks); ++value) {
    if (marks[value] == 0) std::copy_n(&before[value * size], size, &after[value * size]);
  }
}

double Loop::accesses_of(const void* argument) const {
  const auto found = accesses_.find(argument);
  return found == accesses_.end() ? 1 : found->second;
}

void Loop::deliver() {
  for (const auto& [problem, raised] : alarms_) {
    if (raised != 0) throw InputError(problem);
  }
  // If one rank fails, none may have changed its reductions.
  runtime().cluster().together([&] { require_marks_inside(); });
  // The members of a struct come as one set of rows for each type, so each gives only its changes.
  std::vector<const Change*> shared;
  for (const Change& change : changes_) {
    restore_unmarked(change);
    const auto is_same_array = [&](const Change& other) {
      return std::string_view(other.place.memory.name) == change.place.memory.name;
    };
    if (std::ranges::count_if(changes_, is_same_array) > 1 && change.place.layout.pitch == 0) {
      flip_bits(shared.emplace_back(&change)->after().first(change.place.bytes.size()),
                change.place.bytes);
    } else {
      change.place.copy_from(change.after());
    }
  }
  for (const Change* change : shared) flip_bits(change->place.bytes, change->after());
  for (const auto& merge : merges_) merge();
}

void execute(const char* place, Index count, Distribution distribution,
             const std::function<void(Loop&)>& body) {
  static std::mutex turn;
  const std::scoped_lock lock(turn);
  runtime().cluster().together([&] {
    Loop loop(place, count, distribution);
    body(loop);
  });
}

Failure attempt(const char* place, Index count, Distribution distribution,
                const std::function<void(Loop&)>& body) {
  thread_local std::string message;
  try {
    execute(place, count, distribution, body);
    return {};
  } catch (const std::exception& error) {
    message = fmt::format("{}: {}", place, detail::without_advice(error.what()));
    return {message.c_str(), error_handler};
  }
}

}  // namespace scfree::translated

void scfree_set_error_handler(void (*handler)(const char* message)) {
  scfree::translated::error_handler = handler;
}
