// The child of a fork inherits the library's objects, but not the threads, the drivers or the place
// among ranks that they rest on.
#pragma once

#include <memory>
#include <utility>

namespace scfree::detail {

/// The process in which this was constructed.
class Process {
 public:
  /// False in that process's children. It makes no system call.
  bool is_current() const { return fork_depth_ == current_fork_depth(); }

 private:
  static int current_fork_depth() noexcept;

  int fork_depth_ = current_fork_depth();
};

/// Like `std::make_shared`, but the children of this process never destroy their copies.
template <class T, class... Arguments>
std::shared_ptr<T> make_process_local(Arguments&&... arguments) {
  return {new T(std::forward<Arguments>(arguments)...), [maker = Process()](const T* object) {
            if (maker.is_current()) delete object;
          }};
}

}  // namespace scfree::detail
