// Preloaded, it makes every disk one that has no nameless files, and never finishes a flush.
#include <linux/fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>

// NOLINTNEXTLINE(cert-dcl50-cpp,modernize-avoid-variadic-functions): it replaces the C library's.
extern "C" int open(const char* path, int flags, ...) {
  if ((flags & O_TMPFILE) == O_TMPFILE) {
    errno = EOPNOTSUPP;
    return -1;
  }
  std::va_list more;
  va_start(more, flags);
  const int mode = (flags & O_CREAT) != 0 ? va_arg(more, int) : 0;
  va_end(more);
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

int fdatasync(int /*descriptor*/) {
  for (;;) pause();
}
