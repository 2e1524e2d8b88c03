// Signals end the command in each of its phases, and it leaves only what was there before.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>

#include "reliability/processes.hpp"
#include "scratch.hpp"

namespace scfree::test {
namespace {

constexpr const char* endless = "jacobi --generate 64x64 --steps 2000000000 -o old.npy";

class Interrupted : public ScratchFolder {
 public:
  Interrupted() { write("old.npy", "earlier"); }

  /// `prefix` has variables, or a launcher. The folder takes temporary files too.
  std::string script(std::string_view prefix, std::string_view arguments) const {
    return fmt::format("exec env TMPDIR='{}' {} {} {} --trace trace.json --quiet >/dev/null",
                       path().string(), prefix, scfree_command(), arguments);
  }

  void check_ends(Background& command, int signal) const {
    command.send(signal);
    CHECK(command.end() == -signal);
    check_untouched();
  }

  void check_untouched() const {
    CHECK(files() == std::vector{path() / "old.npy"});
    CHECK(read("old.npy") == "earlier");
  }

  /// On this disk the command stays in the middle of its output.
  std::string writing_script(std::string_view prefix = "") const {
    return script(fmt::format("{} env {} LD_PRELOAD='{}'", prefix, allow_preloading,
                              built("libscfree_network_disk.so")),
                  "sobel --generate 64x64 --device cpu -o old.npy");
  }

  bool has_temporary() const {
    return std::ranges::any_of(files(),
                               [](const auto& file) { return file.extension() == ".tmp"; });
  }
};

/// Waits until the command's threads have worked for another fifth of a second.
void let_compute(Background& command) {
  clockid_t clock{};
  REQUIRE(clock_getcpuclockid(command.id(), &clock) == 0);
  const auto seconds = [&] {
    timespec used{};
    clock_gettime(clock, &used);
    return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
  };
  command.await([&, until = seconds() + 0.2] { return seconds() > until; });
}

}  // namespace

TEST_CASE_FIXTURE(Interrupted, "Ctrl-C ends a command that waits for its input") {
  const ScratchFolder inputs;
  const std::string pipe = inputs / "rows.csv";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  Background command(path(), script("", fmt::format("kmeans '{}' -k 2 --labels old.npy", pipe)));
  int writer = -1;
  command.await([&] { return (writer = open(pipe.c_str(), O_WRONLY | O_NONBLOCK)) >= 0; });
  REQUIRE(::write(writer, "1,2\n", 4) == 4);
  command.await([&] {
    int unread = 1;
    return ioctl(writer, FIONREAD, &unread) == 0 && unread == 0;
  });
  check_ends(command, SIGINT);
  close(writer);
}

TEST_CASE_FIXTURE(Interrupted, "Ctrl-C ends a command that computes") {
  Background command(path(), script("", fmt::format("{} --device cpu", endless)));
  let_compute(command);
  check_ends(command, SIGINT);
}

TEST_CASE_FIXTURE(Interrupted, "Ctrl-C ends a command that compiles, or that runs kernels") {
  const ScratchFolder cache;
  const std::string on_device =
      fmt::format("{} --device discrete --transport launch --cpu-threads 0 --cache-dir '{}'",
                  endless, cache.path().string());
  SUBCASE("compiling") {
    const ScratchFolder driver_cache;
    Background command(
        path(),
        script(fmt::format("POCL_CACHE_DIR='{}'", driver_cache.path().string()), on_device));
    let_compute(command);
    check_ends(command, SIGINT);
  }
  SUBCASE("running") {
    Background command(path(), script("", on_device));
    command.await([&] { return !cache.programs().empty(); });
    let_compute(command);
    check_ends(command, SIGINT);
  }
  for (const std::filesystem::path& file : cache.programs()) CHECK(file.extension() == ".bin");
}

TEST_CASE_FIXTURE(Interrupted, "a signal removes an unfinished output that has a name") {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    CAPTURE(signal);
    Background command(path(), writing_script());
    command.await([&] { return has_temporary(); });
    check_ends(command, signal);
  }
}

TEST_CASE_FIXTURE(Interrupted, "a signal that the caller ignores stays ignored") {
  Background command(path(), "trap '' HUP && " + writing_script());
  command.await([&] { return has_temporary(); });
  // Of two pending signals the lower is taken first.
  command.send(SIGHUP);
  check_ends(command, SIGTERM);
}

TEST_CASE_FIXTURE(Interrupted, "Ctrl-C to the launcher ends the ranks, and removes their output" *
                                   doctest::test_suite("launched") * doctest::skip()) {
  const ScratchFolder launcher_files;
  Background launcher(path(), writing_script(fmt::format("TMPDIR='{}' ${{MPIEXEC:-mpirun}} -n 2",
                                                         launcher_files.path().string())));
  launcher.await([&] { return has_temporary(); });
  launcher.send(SIGINT);
  launcher.end();
  check_untouched();
}

}  // namespace scfree::test
