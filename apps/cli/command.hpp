// How a subcommand declares its flags. CLI11 takes long to compile, so it stays behind this.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace scfree::cli {

/// "3", or "2-12" with both ends.
struct CountRange {
  int first = 0;  ///< 0 unless it is given.
  int last = 0;
};

/// One subcommand's flags. Each is stored in a variable that must live until the command has run,
/// and whose value beforehand is the default.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(&app) {}

  /// Starts a section of the help.
  void section(std::string title) { section_ = std::move(title); }

  /// An option, or without dashes a positional argument. `parse` may throw `InputError`.
  void option(const std::string& name, const std::string& value_name, const std::string& help,
              const std::function<void(const std::string&)>& parse);
  /// An option that may be given many times, with a call of `parse` for each.
  void repeated(const std::string& name, const std::string& value_name, const std::string& help,
                const std::function<void(const std::string&)>& parse);
  /// The last positional argument, any number of times.
  void list(const std::string& name, const std::string& help, std::vector<std::string>& values);
  void text(const std::string& name, const std::string& value_name, const std::string& help,
            std::string& value);
  void choice(const std::string& name, const std::vector<std::string>& choices,
              const std::string& help, std::string& value);
  /// `T` is `int`, `std::uint64_t` or `double`.
  template <class T>
  void number(const std::string& name, T least, const std::string& help, T& value);
  /// The same with no default.
  template <class T>
  void number(const std::string& name, T least, const std::string& help, std::optional<T>& value);
  void counts(const std::string& name, const std::string& help, CountRange& range);
  void yes_or_no(const std::string& name, const std::string& help, std::optional<bool>& value);
  void toggle(const std::string& name, const std::string& help, bool& value);

  /// `message` of the library's, with each setting that is one of these flags spelled as that flag:
  /// `` `cpu_threads=0` `` becomes `--cpu-threads 0`. What stands in double quotes stays as it is.
  [[nodiscard]] std::string spell_settings(const std::string& message) const;

 private:
  CLI::App* app_;
  std::string section_ = "Options";
};

/// The parts of `list` between commas, without blanks around them.
std::vector<std::string> split_at_commas(const std::string& list);
/// The same as numbers; none unless each is a finite one.
std::vector<double> numbers_between_commas(const std::string& list);

/// A subcommand of `scfree`.
struct Command {
  std::string name;
  std::string summary;
  /// Its arguments in a usual call, for the help.
  std::string example;
  std::function<void(Flags&)> declare_flags;
  std::function<void()> run;
};

/// Runs the command that the arguments name, or prints the help that they ask for.
/// Throws `InputError` for bad usage.
void dispatch(std::span<const Command> commands, int argc, const char* const* argv);

Command apply_command();
Command coulomb_command();
Command devices_command();
Command em_command();
Command euler_command();
Command heat3d_command();
Command hotspot_command();
Command jacobi_command();
Command kmeans_command();
Command moldyn_command();
Command pagerank_command();
Command pca_command();
Command sobel_command();

}  // namespace scfree::cli
