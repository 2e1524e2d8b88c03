#include <array>
#include <cerrno>
#include <cstdio>
#include <exception>
#include <new>
#include <system_error>

#include <scfree/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"

int main(int argc, char** argv) {
  namespace cli = scfree::cli;
  constexpr int failed = 1;
  constexpr int bad_input = 2;
  try {
    const std::array commands{cli::devices_command(), cli::kmeans_command()};
    cli::dispatch(commands, argc, argv);
    if (std::fflush(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
    return 0;
  } catch (const scfree::InputError& error) {
    cli::print_error(error.what());
    return bad_input;
  } catch (const std::bad_alloc&) {
    cli::print_error("out of memory");
    return failed;
  } catch (const std::exception& error) {
    cli::print_error(error.what());
    return failed;
  }
}
