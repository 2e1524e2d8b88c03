#include <fmt/core.h>

#include <atomic>
#include <mutex>

#include <scfree/detail/translated.hpp>
#include <scfree/error.hpp>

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

void Loop::require(bool holds, const char* problem) const {
  if (count_ > 0 && !holds) throw InputError(problem);
}

void Loop::require_bytes(const Memory& memory, Index first, Index last, Index size) const {
  if (count_ == 0 || last < first || memory.array != nullptr) return;
  const Index length = std::ssize(all_bytes(memory)) / size;
  if (memory.begin == nullptr) throw InputError(fmt::format("\"{}\" is null", memory.name));
  if (first >= 0 && last < length) return;
  throw InputError(
      fmt::format("the loop uses the values {} to {} of \"{}\", whose declared length is {}", first,
                  last, memory.name, length));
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

Loop::Rows Loop::rows_in(const Memory& memory, Index columns, Index first, Index pitch,
                         Index size) const {
  const std::span<std::byte> all = all_bytes(memory);
  if (count_ == 0 || columns == 0) return {};
  if (columns < 0 || first < 0) {
    throw InputError(fmt::format("the rows of \"{}\" start at the value {}, and are {} apart",
                                 memory.name, first, columns));
  }
  const std::span<std::byte> rest = all.subspan(std::min(std::ssize(all), first * size));
  const Index wanted = count_ * columns * size;
  return {rest.first(std::min(std::ssize(rest), wanted)), pitch == 0 && std::ssize(rest) >= wanted,
          pitch, size};
}

void Loop::Rows::copy_to(std::span<std::byte> rows) const {
  pitch == 0 ? void(std::ranges::copy(bytes, rows.begin())) : transpose(bytes, pitch, size, rows);
}

void Loop::Rows::copy_from(std::span<const std::byte> rows) const {
  if (bytes.empty()) return;
  rows = rows.first(bytes.size());
  pitch == 0 ? void(std::ranges::copy(rows, bytes.begin()))
             : transpose(rows, std::ssize(rows) / size / pitch, size, bytes);
}

double Loop::accesses_of(const void* argument) const {
  const auto found = accesses_.find(argument);
  return found == accesses_.end() ? 1 : found->second;
}

void Loop::deliver() {
  for (const auto& [problem, raised] : alarms_) {
    if (raised != 0) throw InputError(problem);
  }
  for (const Change& change : changes_) {
    const auto is_set = [](std::byte byte) { return byte != std::byte{0}; };
    if (std::ranges::any_of(change.after().subspan(change.place.bytes.size()), is_set))
      throw InputError(
          fmt::format("the loop writes beyond the declared length of \"{}\"", change.name));
  }
  // The members of a struct come as one set of rows for each type, so each gives only its changes.
  std::vector<const Change*> shared;
  for (const Change& change : changes_) {
    if (std::ranges::count_if(
            changes_,
            [&](const Change& other) { return std::string_view(other.name) == change.name; }) > 1 &&
        change.place.pitch == 0) {
      flip_bits(shared.emplace_back(&change)->after().first(change.place.bytes.size()),
                change.place.bytes);
    } else {
      change.place.copy_from(change.after());
    }
  }
  for (const Change* change : shared) flip_bits(change->place.bytes, change->after());
  for (const auto& merge : merges_) merge();
}

Failure attempt(const char* place, Index count, void (*body)(const void*, Loop&),
                const void* context) {
  static std::mutex turn;
  thread_local std::string message;
  try {
    const std::scoped_lock lock(turn);
    runtime().cluster().together([&] {
      Loop loop(count);
      body(context, loop);
    });
    return {};
  } catch (const std::exception& error) {
    message = fmt::format("{}: {}", place, error.what());
    return {message.c_str(), error_handler};
  }
}

}  // namespace scfree::translated

void scfree_set_error_handler(void (*handler)(const char* message)) {
  scfree::translated::error_handler = handler;
}
