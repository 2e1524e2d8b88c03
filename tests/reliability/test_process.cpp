// Forks, and the state of the process. This program never starts OpenCL itself: each case runs in
// a child, which therefore finds the drivers untouched.
#include <atomic>
#include <cstdio>
#include <future>
#include <set>
#include <stdexcept>

#include "reliability/loops.hpp"
#include "reliability/processes.hpp"
#include "scratch.hpp"
#include "setups.hpp"

namespace scfree::test {

SCFREE_FUNCTION(add_values, (In<int> value, Sum<long> total), { emit(total, 0, value[0]); });
SCFREE_STENCIL(add_one, (Field<float> cell), { next(cell) = cell(0) + 1; });
SCFREE_FUNCTION(count_ends, (Add<int> degree), {
  degree[0][0] += 1;
  degree[1][0] += 1;
});
SCFREE_FUNCTION(copy_value, (In<int> from, Out<int> to), { to[0] = from[0]; });

namespace {

/// Requires that `body` passes its `REQUIRE`s in a child, which then exits as a program does.
void in_child(const std::function<void()>& body) {
  (void)std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    constexpr unsigned seconds_until_hung = 300;
    alarm(seconds_until_hung);
    int status = EXIT_FAILURE;
    try {
      body();
      status = EXIT_SUCCESS;
    } catch (const std::exception& error) {
      MESSAGE(std::string(error.what()));
    } catch (...) {  // doctest has reported it.
    }
    std::exit(status);
  }
  int status = -1;
  while (waitpid(child, &status, 0) < 0) REQUIRE(errno == EINTR);
  REQUIRE(status == 0);
}

template <class Kind = InputError>
void require_refused(const std::function<void()>& use) {
  REQUIRE_THROWS_WITH_AS(use(), doctest::Contains("forked"), Kind);
}

std::vector<int> chain_of(int nodes) {
  std::vector<int> ends;
  for (int node = 1; node < nodes; ++node) ends.insert(ends.end(), {node - 1, node});
  return ends;
}

/// A runtime and one of each thing that belongs to one. Its methods require the right answers.
struct Workload {
  static constexpr int count = 200;

  explicit Workload(const Options& options) : runtime(options) {
    std::ranges::fill(array.write(), 3);
  }

  void use_array() {
    long total = 0;
    reduce(runtime, add_values, count, array, total);
    REQUIRE(total == 3 * count);
  }
  void use_grid() {
    sweep(runtime, add_one, {.steps = 2, .boundary = Boundary::periodic}, grid);
    steps += 2;
    REQUIRE(grid.gather() == std::vector(count, steps));
  }
  void use_mesh() {
    over_edges(mesh, count_ends, degrees);
    REQUIRE(degrees.gather()[1] == 2 * ++mesh_loops);
  }
  void use_batcher() {
    std::atomic<int> done = 0;
    batcher.submit([&] { ++done; });
    batcher.wait();
    REQUIRE(done == 1);
  }
  void use_all() {
    use_array();
    use_grid();
    use_mesh();
    use_batcher();
  }
  void require_all_refused() {
    for (const auto use :
         {&Workload::use_array, &Workload::use_grid, &Workload::use_mesh, &Workload::use_batcher})
      require_refused([&] { (this->*use)(); });
    require_refused([&] { (void)array.read(); });
    require_refused([&] { (void)grid.gather(); });
    require_refused([&] { (void)degrees.gather(); });
    require_refused([&] { batcher.wait(); });
  }

  Runtime runtime;
  Array<int> array{runtime, count};
  Grid<float> grid{runtime, {count}};
  Mesh<2> mesh{runtime, count, chain_of(count)};
  Nodes<int> degrees{mesh};
  Batcher batcher{runtime};
  float steps = 0;
  int mesh_loops = 0;
};

/// Under this policy every thread must take tasks, so a loop hangs if one is missing.
Options on_threads() {
  return {.device = Path::cpu, .cpu_threads = 3, .scheduler = Scheduler::static_even};
}

void require_new_runtime_works() {
  Runtime runtime(on_threads());
  REQUIRE(runtime.cluster().size() == 1);
  REQUIRE(wrong_answers(runtime, 0, 1) == 0);
}

void handle(int signal) {
  struct sigaction action {};
  action.sa_sigaction = [](int /*signal*/, siginfo_t* /*details*/, void* /*context*/) {};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaddset(&action.sa_mask, SIGUSR2);
  REQUIRE(sigaction(signal, &action, nullptr) == 0);
}

/// The handlers, the thread's blocked signals and its stack for them, and the environment.
std::set<std::string> process_state() {
  std::set<std::string> lines;
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int signal = 1; signal <= SIGSYS; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    lines.insert(fmt::format(
        "signal {}: {} {:x} {} {}", signal, reinterpret_cast<void*>(action.sa_handler),
        action.sa_flags & (SA_SIGINFO | SA_RESTART | SA_RESETHAND | SA_NODEFER | SA_ONSTACK),
        sigismember(&action.sa_mask, SIGUSR2), sigismember(&blocked, signal)));
  }
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  lines.insert(fmt::format("stack {}", stack.ss_sp));
  for (char** variable = environ; *variable != nullptr; ++variable) lines.insert(*variable);
  return lines;
}

/// Requires that `use` leaves that state, and the sequence of `rand`, as they were.
void require_process_unchanged(const std::function<void()>& use) {
  for (const int signal : {SIGTERM, SIGUSR1, SIGFPE}) handle(signal);
  (void)std::signal(SIGHUP, SIG_IGN);
  const std::set<std::string> before = process_state();
  // NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp): `rand` is the subject.
  std::srand(7);
  const std::array expected{std::rand(), std::rand()};
  std::srand(7);
  const int first = std::rand();
  use();
  REQUIRE(std::array{first, std::rand()} == expected);
  // NOLINTEND(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp)
  for (const std::string& line : process_state()) REQUIRE_MESSAGE(before.contains(line), line);
}

}  // namespace

TEST_CASE("a child goes on with an inherited runtime on the CPU, and so does the parent") {
  in_child([] {
    std::optional<Workload> work(on_threads());
    work->use_all();
    in_child([&] {
      work->use_array();
      work->use_grid();
      in_child([&] { work->use_mesh(); });
      work->use_mesh();
      require_refused([&] { work->use_batcher(); });
      REQUIRE(wrong_answers(work->runtime, 0, 1) == 0);
      work.reset();
      require_new_runtime_works();
    });
    in_child([&] { work.reset(); });
    work->use_all();
  });
}

TEST_CASE("a child is refused a runtime with a device, and OpenCL, and exits cleanly") {
  for (const Path path : {Path::fused, Path::discrete}) {
    in_child([&] {
      std::optional<Workload> work(Options{.device = path, .cpu_threads = 0});
      work->use_all();
      in_child([&] {
        work->require_all_refused();
        work.reset();
        require_refused<DeviceError>([&] { const Runtime another({.device = path}); });
        require_refused<DeviceError>([] { list_devices(); });
        require_new_runtime_works();
        Runtime automatic({.device = Path::automatic, .scheduler = Scheduler::static_even});
        REQUIRE(wrong_answers(automatic, 0, 1) == 0);
        REQUIRE(automatic.report().notes.at(0).starts_with("did not look for GPUs"));
      });
      work->use_all();
      REQUIRE(on_devices(work->runtime.report(), &WorkerReport::tasks) > 0);
    });
  }
}

TEST_CASE("a child is refused a runtime that was at work, whose tasks only the parent finishes") {
  in_child([] {
    std::optional<Workload> work(on_threads());
    std::promise<void> child_has_ended;
    std::atomic<int> steps = 0;
    work->batcher.submit([&] {
      ++steps;
      child_has_ended.get_future().wait();
      ++steps;
    });
    REQUIRE(eventually([&] { return steps == 1; }));
    in_child([&] {
      work->require_all_refused();
      work.reset();
      require_new_runtime_works();
    });
    child_has_ended.set_value();
    work->batcher.wait();
    REQUIRE(steps == 2);
  });
}

TEST_CASE("a child cannot change its parent's array through the file that holds it") {
  in_child([] {
    Runtime runtime({.device = Path::cpu, .host_memory = 0});
    auto array = Array<int>::spread(runtime, 100, 1);
    const auto fill = [&](int value) {
      reduce(runtime, copy_value, 100, std::vector(100, value), array);
    };
    fill(1);
    in_child([&] { require_refused([&] { fill(2); }); });
    REQUIRE(array.gather() == std::vector(100, 1));
  });
}

TEST_CASE("a rank's child works alone, and leaves the ranks in step" *
          doctest::test_suite("forked ranks") * doctest::skip()) {
  std::optional<Workload> work(on_threads());
  REQUIRE(work->runtime.cluster().size() > 1);
  work->use_all();
  in_child([&] {
    require_refused([&] { work->use_array(); });
    require_refused([&] { work->runtime.cluster().together([] {}); });
    work.reset();
    require_new_runtime_works();
  });
  work->use_all();
}

TEST_CASE("METIS leaves the process as it was") {
  in_child([] {
    Runtime runtime({.device = Path::cpu});
    require_process_unchanged([&] { const Mesh mesh(runtime, 2000, chain_of(2000)); });
  });
}

TEST_CASE("OpenCL drivers leave the process as it was") {
  const ScratchFolder cache;
  // First it compiles, and then it loads.
  for (int run = 0; run < 2; ++run) {
    in_child([&] {
      unsetenv("POCL_SIGFPE_HANDLER");
      require_process_unchanged([&] {
        Runtime runtime({.device = Path::discrete, .cpu_threads = 0, .cache_dir = cache.path()});
        REQUIRE(reduces_rightly(runtime, 0));
      });
    });
  }
}

}  // namespace scfree::test
