// Programs that run beside a test, which sends them signals.
#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <thread>

namespace scfree::test {

inline std::string this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

/// A file that the build puts at `relative` to this program's folder.
inline std::string built(const char* relative) {
  return (std::filesystem::path(this_program()).parent_path() / relative).lexically_normal();
}

/// The command, quoted for a shell.
inline std::string scfree_command() { return fmt::format("'{}'", built("../../bin/scfree")); }

/// A variable for a program with preloaded libraries, which AddressSanitizer otherwise refuses.
constexpr const char* allow_preloading = "ASAN_OPTIONS=verify_asan_link_order=0:$ASAN_OPTIONS";

/// Whether `condition` comes to hold before the test counts as hung.
template <class Condition>
bool eventually(const Condition& condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

/// The number after `name` in /proc/`process`/`file`, or 0 if there is none.
inline long process_figure(pid_t process, std::string_view file, std::string_view name) {
  std::ifstream lines(fmt::format("/proc/{}/{}", process, file));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(name)) return std::stol(line.substr(name.size()));
  }
  return 0;
}

/// Runs `script`, whose last command must begin with `exec`, in `folder`. It never outlives this.
class Background {
 public:
  Background(const std::filesystem::path& folder, const std::string& script) {
    const std::string whole = fmt::format("cd '{}' && {}", folder.string(), script);
    id_ = fork();
    if (id_ == 0) {
      // The tests themselves may have been started to ignore these.
      for (const int signal : {SIGINT, SIGTERM, SIGHUP}) (void)std::signal(signal, SIG_DFL);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      _exit(execl("/bin/sh", "sh", "-c", whole.c_str(), nullptr));
    }
    REQUIRE(id_ > 0);
  }
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background() {
    if (has_ended()) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  pid_t id() const { return id_; }

  bool has_ended() {
    int status = 0;
    if (!status_ && waitpid(id_, &status, WNOHANG) == id_) status_ = status;
    return status_.has_value();
  }

  /// Requires that `condition` comes to hold while it runs.
  template <class Condition>
  void await(const Condition& condition) {
    REQUIRE(eventually([&] { return has_ended() || condition(); }));
    REQUIRE_FALSE(has_ended());
  }

  void send(int signal) {
    REQUIRE_FALSE(has_ended());
    REQUIRE(kill(id_, signal) == 0);
  }

  /// Waits for its exit status, or for the negative of the signal that ends it.
  int end() {
    REQUIRE(eventually([&] { return has_ended(); }));
    const int status = status_.value_or(0);
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
  }

 private:
  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace scfree::test
