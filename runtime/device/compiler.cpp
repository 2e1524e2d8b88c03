#include "device/compiler.hpp"

#include <fmt/core.h>

#include <mutex>

#include "base/memory_limits.hpp"
#include "cl_kernels.hpp"
#include "device/build_log.hpp"
#include "device/pocl.hpp"
#include "device/scratch_random_state.hpp"
#include "device/signal_handlers.hpp"

namespace scfree::detail {
namespace {

/// PoCL unloads its library of built-ins with its last context, and takes a second to load it again
/// for the next runtime that compiles. So one context lasts as long as the process.
void keep_compiler_loaded(const cl::Context& context) {
  static std::once_flag once;
  std::call_once(once, [&] { clRetainContext(context()); });
}

}  // namespace

std::string Compiler::prelude(Sharing sharing, bool scoped_atomics) const {
  return fmt::format(
      "#define SCFREE_F64 {:d}\n#define SCFREE_INT64_ATOMICS {:d}\n#define SCFREE_PTX {:d}\n"
      "#define SCFREE_MMA {:d}\n#define SCFREE_MMA_F64 {:d}\n#define SCFREE_SVM {:d}\n"
      "#define SCFREE_LIVE {:d}\n#define SCFREE_NVIDIA {:d}\n#define SCFREE_SCOPED_ATOMICS "
      "{:d}\n{}",
      capabilities_->f64, capabilities_->int64_atomics, capabilities_->ptx, capabilities_->mma,
      capabilities_->mma_f64, sharing == Sharing::svm, sharing != Sharing::none,
      capabilities_->nvidia, scoped_atomics, cl_kernels::primitives);
}

std::string Compiler::options(bool scoped_atomics) const {
  return fmt::format(
      "-w -cl-std={}{}", scoped_atomics ? capabilities_->atomics_language() : "CL1.2",
      capabilities_->exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
}

std::optional<cl::Program> Compiler::load(const std::string& key,
                                          const std::string& build_options) const {
  const std::optional<std::string> binary = cache_.load(key);
  if (!binary) return std::nullopt;
  try {
    cl::Program program(context_, {capabilities_->device}, {{binary->begin(), binary->end()}});
    program.build(build_options.c_str());
    return program;
  } catch (const cl::Error&) {
    return std::nullopt;  // The driver no longer takes this binary; the source replaces it.
  }
}

cl::Program Compiler::build(const ProgramSource& source, Sharing sharing,
                            const std::string& subject, const FirstUse& first_use) const {
  const bool is_pocl = capabilities_->platform == pocl::platform_name;
  if (is_pocl) pocl::check_disk_room();
  // The later languages have generic pointers, which cost some compilers speed.
  const bool scoped_atomics =
      sharing == Sharing::svm ||
      (source.has_locks && capabilities_->scoped_atomics && !capabilities_->nvidia);
  const std::string text = prelude(sharing, scoped_atomics) + source.text;
  const std::string build_options = options(scoped_atomics) + source.options;
  const std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}", capabilities_->platform, capabilities_->name,
                  capabilities_->driver, build_options, text);

  const DriverSignalGuard signals;
  std::optional<pocl::ProgramLock> lock;
  if (is_pocl) lock.emplace(key, pocl::ProgramLock::Mode::shared);
  std::optional<cl::Program> program = load(key, build_options);
  if (!program && is_pocl && cache_.enabled()) {
    lock.emplace(key, pocl::ProgramLock::Mode::exclusive);
    program = load(key, build_options);  // Another process may have stored it meanwhile.
  }
  if (!program) {
    program = compile(text, build_options, subject);
    if (cache_.enabled()) store(key, *program);
  }
  if (first_use) first_use(*program);
  return *std::move(program);
}

cl::Program Compiler::compile(const std::string& text, const std::string& build_options,
                              const std::string& subject) const {
  constexpr Index compilers_bytes = Index{192} << 20;
  require_memory("compiling " + subject, compilers_bytes);
  if (capabilities_->is_cpu()) keep_compiler_loaded(context_);
  std::optional<ScratchRandomState> random_state;
  if (capabilities_->nvidia) random_state.emplace();
  cl::Program program(context_, text);
  try {
    program.build(build_options.c_str());
  } catch (const cl::Error& error) {
    if (error.err() != CL_BUILD_PROGRAM_FAILURE) throw;
    const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(capabilities_->device);
    // A compiler that names nothing wrong has itself failed.
    if (log.find_first_not_of(std::string_view(" \n\0", 3)) == std::string::npos) throw;
    throw BuildError(fmt::format("{} does not compile for {}:\n{}", subject, capabilities_->name,
                                 follow_line_directives(log.c_str(), text)));
  }
  return program;
}

void Compiler::store(const std::string& key, const cl::Program& program) const {
  if (capabilities_->platform == pocl::platform_name) pocl::check_memory_for_binary();
  const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
  if (!cache_.store(key, {reinterpret_cast<const char*>(binary.data()), binary.size()}))
    cache_failed_ = true;
}

}  // namespace scfree::detail
