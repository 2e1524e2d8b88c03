#include <sys/resource.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <exception>
#include <new>
#include <string_view>
#include <system_error>

#include <scfree/cluster.hpp>
#include <scfree/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/signals.hpp"

namespace scfree::cli {
namespace {

/// Each shard of a table stays open, and there may be thousands.
void allow_many_files() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

void run(int argc, char** argv) {
  const std::array commands{
      devices_command(), kmeans_command(),   pca_command(),     em_command(),    apply_command(),
      jacobi_command(),  heat3d_command(),   hotspot_command(), sobel_command(), euler_command(),
      moldyn_command(),  pagerank_command(), coulomb_command()};
  constexpr const char* cannot_print = "cannot write to standard output";
  try {
    dispatch(commands, argc, argv);
  } catch (const std::system_error& error) {
    // A text longer than the stream's buffer fails while it is printed.
    if (std::ferror(stdout) != 0) throw std::system_error(error.code(), cannot_print);
    throw;
  }
  if (std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), cannot_print);
  if (std::ferror(stdout) != 0) throw Error(cannot_print);
}

}  // namespace
}  // namespace scfree::cli

int main(int argc, char** argv) {
  constexpr int failed = 1;
  constexpr int bad_input = 2;
  // Every rank hears of a failure, and rank 0 alone prints.
  bool prints = true;
  const auto fail = [&](std::string_view message, int status) {
    if (prints) scfree::cli::print_error(message);
    return status;
  };
  try {
    scfree::cli::watch_signals();
    scfree::cli::allow_many_files();
    const scfree::Cluster world = scfree::Cluster::world();
    prints = world.rank() == 0;
    world.together([&] {
      if (!prints && std::freopen("/dev/null", "w", stdout) == nullptr)
        throw std::system_error(errno, std::generic_category(), "cannot open /dev/null");
      scfree::cli::run(argc, argv);
    });
    return 0;
  } catch (const scfree::InputError& error) {
    return fail(error.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", failed);
  } catch (const std::exception& error) {
    return fail(error.what(), failed);
  }
}
