// Each thread cuts its tasks from a arena, which is freed with the last of them.
#include <algorithm>
#include <memory>
#include <utility>

#include <scfree/detail/task.hpp>

namespace scfree::detail {
namespace {

/// Each task has one just before it.
using Arena = std::shared_ptr<void>;

constexpr std::size_t arena_bytes = std::size_t{8} << 10;

Arena* arena_of(void* task) { return static_cast<Arena*>(task) - 1; }

class ArenaAllocator {
 public:
  void* cut(std::size_t bytes, std::size_t alignment) {
    const std::size_t most = sizeof(Arena) + alignment + bytes;
    if (room_ < most) {
      const std::size_t size = std::max(arena_bytes, most);
      arena_ = Arena(::operator new(size), [](void* memory) { ::operator delete(memory); });
      next_ = arena_.get();
      room_ = size;
    }
    skip(sizeof(Arena));
    void* task = std::align(alignment, bytes, next_, room_);
    skip(bytes);
    std::construct_at(arena_of(task), arena_);
    return task;
  }

 private:
  void skip(std::size_t bytes) {
    next_ = static_cast<std::byte*>(next_) + bytes;
    room_ -= bytes;
  }

  Arena arena_;
  void* next_ = nullptr;
  std::size_t room_ = 0;
};

}  // namespace

void* Task::operator new(std::size_t bytes) {
  return operator new (bytes, std::align_val_t{alignof(std::max_align_t)});
}

void* Task::operator new(std::size_t bytes, std::align_val_t alignment) {
  thread_local ArenaAllocator allocator;
  return allocator.cut(bytes, static_cast<std::size_t>(alignment));
}

void Task::operator delete(void* memory) {
  const Arena last_use = std::move(*arena_of(memory));
  std::destroy_at(arena_of(memory));
}

}  // namespace scfree::detail
