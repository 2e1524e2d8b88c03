#include <fmt/core.h>

#include <atomic>
#include <mutex>

#include <scfree/error.hpp>
#include <scfree/translated.hpp>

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

}  // namespace

Runtime& runtime() {
  static Runtime shared;
  return shared;
}

void Loop::require(bool holds, const char* problem) const {
  if (count_ > 0 && !holds) throw InputError(problem);
}

void Loop::require_bytes(const Memory& memory, Index first, Index last, Index size) const {
  if (count_ == 0 || last < first) return;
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

std::span<std::byte> Loop::row_bytes(const Memory& memory, Index columns, Index first,
                                     Index size) const {
  if (count_ == 0 || columns == 0 || memory.begin == nullptr) return {};
  if (columns < 0)
    throw InputError(fmt::format("the rows of \"{}\" are {} values apart", memory.name, columns));
  require_bytes(memory, first, first + (count_ - 1) * columns, size);
  const std::span<std::byte> rest = all_bytes(memory).subspan(first * size);
  return rest.first(std::min(std::ssize(rest), count_ * columns * size));
}

double Loop::accesses_of(const void* argument) const {
  const auto found = accesses_.find(argument);
  return found == accesses_.end() ? 1 : found->second;
}

void Loop::deliver() {
  for (const auto& [problem, raised] : alarms_) {
    if (raised != 0) throw InputError(problem);
  }
  // The members of a struct come as one set of rows for each type, so each gives only its changes.
  const bool alone = changes_.size() == 1;
  for (const Change& change : changes_) {
    const std::span<std::byte> after = change.after().first(change.place.size());
    if (alone) std::ranges::copy(after, change.place.begin());
    if (!alone) flip_bits(after, change.place);
  }
  for (const Change& change : changes_) {
    if (!alone) flip_bits(change.place, change.after());
  }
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
