// Runs the `scfree` on the PATH, as a user's shell would.
#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <string>

#include "scratch.hpp"

namespace scfree::test {

struct Outcome {
  int status = -1;
  std::string output;
  std::string errors;
  long peak_bytes = 0;

  nlohmann::json json() const {
    REQUIRE_MESSAGE(status == 0, errors);
    return nlohmann::json::parse(output);
  }
};

inline void check_has(const std::string& text, std::initializer_list<std::string> parts) {
  for (const std::string& part : parts) {
    CHECK_MESSAGE(text.find(part) != std::string::npos, text, " lacks: ", part);
  }
}

/// `command` under the launcher that MPIEXEC names, or else mpirun.
inline std::string on_ranks(int ranks, const std::string& command) {
  return fmt::format("timeout 300 ${{MPIEXEC:-mpirun}} -n {} {}", ranks, command);
}

inline std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

/// A folder to run commands in.
class Shell : public ScratchFolder {
 public:
  Outcome run(const std::string& command) const {
    const ScratchFolder streams;
    const std::string script = fmt::format("cd '{0}' && {{ {1}; }} >'{2}/out' 2>'{2}/err'",
                                           path().string(), command, streams.path().string());
    const pid_t child = fork();
    if (child == 0) _exit(execl("/bin/sh", "sh", "-c", script.c_str(), nullptr));
    int status = 0;
    rusage usage{};
    REQUIRE(wait4(child, &status, 0, &usage) == child);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams.read("out"), streams.read("err"),
            usage.ru_maxrss * 1024};
  }

  void check_fails(const std::string& command, int status,
                   std::initializer_list<std::string> parts) const {
    INFO(command);
    const Outcome outcome = run(command);
    CHECK(outcome.status == status);
    CHECK(outcome.output.empty());
    check_has(outcome.errors, parts);
  }
};

}  // namespace scfree::test
