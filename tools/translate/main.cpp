#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <optional>

#include <scfree/error.hpp>

#include <scfree/detail/atomic_file.hpp>
#include "ir/refusal.hpp"
#include "translation.hpp"

namespace scfree::translate {
namespace {

namespace fs = std::filesystem;

struct Flags {
  Request request;
  std::string output;
  std::string depfile;
  bool explain = false;
};

std::string read_source(const std::string& path) {
  constexpr std::uintmax_t max_bytes = 16 << 20;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", path, error.message()));
  if (size > max_bytes)
    throw InputError(fmt::format("{} is larger than {} MiB", path, max_bytes >> 20));
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw InputError(
        fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
  return {std::istreambuf_iterator<char>(file), {}};
}

void write_file(const std::string& path, std::string_view text) {
  detail::AtomicFile file(path);
  file.write(text);
  file.commit();
}

std::string for_make(const std::string& path) {
  std::string escaped;
  for (const char c : fs::absolute(path).lexically_normal().string())
    escaped += std::string(c == ' ' || c == '#' ? "\\" : c == '$' ? "$" : "") + c;
  return escaped;
}

void run(Flags flags) {
  Request& request = flags.request;
  if (flags.output.empty() && !flags.explain)
    throw InputError("give -o OUT.cpp, --explain, or both");
  const bool is_c = fs::path(request.path).extension() == ".c";
  if (!is_c && fs::path(request.path).extension() != ".m")
    throw InputError(fmt::format("{} is no .c or .m file", request.path));
  request.text = read_source(request.path);
  request.output_folder =
      fs::absolute(flags.output.empty() ? request.path : flags.output).parent_path();
  if (!flags.output.empty()) detail::AtomicFile::check_writable(flags.output);

  const Translation result = is_c ? translate_c(request) : translate_matlab(request);
  for (const std::string& source : result.dependencies) {
    for (const std::string& target : {flags.output, flags.depfile}) {
      if (fs::exists(target) && fs::equivalent(target, source))
        throw InputError(fmt::format("{} is an input; give the output another name", target));
    }
  }
  if (!flags.output.empty()) write_file(flags.output, result.code);
  if (!flags.depfile.empty()) {
    std::string rule = for_make(flags.output) + ":";
    for (const std::string& source : result.dependencies) rule += " " + for_make(source);
    write_file(flags.depfile, rule + "\n");
  }
  for (const std::string& note : result.notes)
    fmt::print(stderr, "scfree-translate: note: {}\n", note);
  if (flags.explain) fmt::print("{}", result.explanation);
  if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
}

int fail(std::string_view message, int status) {
  static_cast<void>(std::fprintf(stderr, "scfree-translate: %.*s\n",
                                 static_cast<int>(message.size()), message.data()));
  return status;
}

int parse_and_run(int argc, char** argv) {
  CLI::App app(
      "Turns a sequential function in C or MATLAB into one that runs on every core and device.",
      "scfree-translate");
  app.footer(
      R"(In C, mark a function with its arrays' lengths, and build the output in the place of the file:
  #pragma scfree arrays(data[n * 3], sums[3])
  scfree-translate sums.c -o sums.cpp --explain
  c++ -std=c++20 -O2 -c sums.cpp $(pkg-config --cflags scfree)
In MATLAB, give the arguments' shapes in a comment, and build the output as a MEX file:
  % scfree: X(n, d), C(k, d), split n
  scfree-translate nearest.m -o nearest.cpp
  CXXFLAGS='-std=c++20 -O2' mkoctfile --mex nearest.cpp $(pkg-config --cflags --libs scfree))");
  Flags flags;
  app.add_option("FILE", flags.request.path, "The C or MATLAB file")->required();
  CLI::Option* output =
      app.add_option("-o,--output", flags.output, "The C++ file to write")->type_name("OUT.cpp");
  app.add_flag("--explain", flags.explain, "Print what the analysis found");
  app.add_option("-I", flags.request.include_folders, "A folder of headers")
      ->type_name("FOLDER")
      ->allow_extra_args(false);
  app.add_option("-D", flags.request.definitions, "A macro")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false);
  app.add_option("--depfile", flags.depfile, "Write a rule for make that names the headers read")
      ->type_name("FILE")
      ->needs(output);
  app.set_version_flag("--version", "scfree-translate " SCFREE_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& success) {
    return app.exit(success);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  run(flags);
  return 0;
}

}  // namespace
}  // namespace scfree::translate

int main(int argc, char** argv) {
  using namespace scfree::translate;
  constexpr int failed = 1;
  constexpr int bad_input = 2;
  try {
    return parse_and_run(argc, argv);
  } catch (const Refusal& refusal) {
    return fail(refusal.what(), bad_input);
  } catch (const scfree::InputError& error) {
    return fail(error.what(), bad_input);
  } catch (const std::exception& error) {
    return fail(error.what(), failed);
  }
}
