#include "cli/command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

#include <scfree/error.hpp>

namespace scfree::cli {
namespace {

/// "-k/--clusters" of "-k,--clusters".
std::string spellings(std::string name) {
  std::ranges::replace(name, ',', '/');
  return name;
}

template <class T>
T number_from(const std::string& given, const std::string& flag, T least) {
  constexpr T most = std::numeric_limits<T>::max();
  const char* end = given.data() + given.size();
  T value = 0;
  const auto [stop, error] = std::from_chars(given.data(), end, value);
  if (error == std::errc{} && stop == end && value >= least && value <= most) return value;
  const std::string wanted = std::is_integral_v<T>
                                 ? fmt::format("a whole number from {} to {}", least, most)
                                 : fmt::format("a finite number of at least {}", least);
  throw InputError(fmt::format("{} must be {}, not \"{}\"", spellings(flag), wanted, given));
}

void check_command_name(std::span<const Command> commands, std::string_view name) {
  if (name.starts_with('-') || std::ranges::count(commands, name, &Command::name) > 0) return;
  throw InputError(fmt::format("there is no command \"{}\"; scfree --help lists them", name));
}

/// The flag of `app` for "name" or "name=value", if it has one.
std::optional<std::string> flag_for(const CLI::App& app, std::string_view setting) {
  const std::size_t equals = std::min(setting.find('='), setting.size());
  std::string flag = fmt::format("--{}", setting.substr(0, equals));
  std::ranges::replace(flag, '_', '-');
  const CLI::Option* option = app.get_option_no_throw(flag);
  if (option == nullptr) return std::nullopt;
  if (option->check_sname("k")) flag.insert(0, "-k/");
  return equals == setting.size() ? flag : fmt::format("{} {}", flag, setting.substr(equals + 1));
}

void run_command(const Command& command, const Flags& flags) {
  try {
    command.run();
  } catch (const InputError& error) {
    throw InputError(flags.spell_settings(error.what()));
  } catch (const Error& error) {
    throw Error(flags.spell_settings(error.what()));
  }
}

}  // namespace

std::string Flags::spell_settings(const std::string& message) const {
  std::string spelled;
  for (std::string_view rest = message;;) {
    const std::size_t open = rest.find_first_of("`\"");
    const std::size_t close = open == rest.npos ? open : rest.find(rest[open], open + 1);
    if (close == rest.npos) return spelled.append(rest);
    const std::string quoted(rest.substr(open, close + 1 - open));
    spelled += rest.substr(0, open);
    spelled += rest[open] == '`'
                   ? flag_for(*app_, rest.substr(open + 1, close - open - 1)).value_or(quoted)
                   : quoted;
    rest.remove_prefix(close + 1);
  }
}

void Flags::option(const std::string& name, const std::string& value_name, const std::string& help,
                   const std::function<void(const std::string&)>& parse) {
  CLI::Option* option = app_->add_option_function<std::string>(name, parse, help);
  option->type_name(value_name)->group(section_)->take_last();
}

void Flags::repeated(const std::string& name, const std::string& value_name,
                     const std::string& help,
                     const std::function<void(const std::string&)>& parse) {
  CLI::Option* option = app_->add_option_function<std::string>(name, parse, help);
  option->type_name(value_name)->group(section_)->trigger_on_parse();
}

void Flags::list(const std::string& name, const std::string& help,
                 std::vector<std::string>& values) {
  const auto store = [name, &values](const std::vector<std::string>& given) {
    if (std::ranges::count(given, "") > 0) throw InputError(fmt::format("{} is empty", name));
    values = given;
  };
  app_->add_option_function<std::vector<std::string>>(name, store, help)
      ->type_name("")
      ->group(section_);
}

void Flags::text(const std::string& name, const std::string& value_name, const std::string& help,
                 std::string& value) {
  option(name, value_name, help, [name, &value](const std::string& given) {
    if (given.empty()) throw InputError(fmt::format("{} is empty", spellings(name)));
    value = given;
  });
}

void Flags::choice(const std::string& name, const std::vector<std::string>& choices,
                   const std::string& help, std::string& value) {
  const std::string listed = fmt::format("{}", fmt::join(choices, "|"));
  option(name, listed, help, [name, choices, &value](const std::string& given) {
    if (std::ranges::count(choices, given) == 0) {
      throw InputError(
          fmt::format("{} must be {}, not \"{}\"", name, fmt::join(choices, " or "), given));
    }
    value = given;
  });
}

template <class T>
void Flags::number(const std::string& name, T least, const std::string& help, T& value) {
  const std::string shown = value < least ? help : fmt::format("{} (default: {})", help, value);
  option(name, std::is_integral_v<T> ? "N" : "X", shown,
         [=, &value](const std::string& given) { value = number_from(given, name, least); });
}

template <class T>
void Flags::number(const std::string& name, T least, const std::string& help,
                   std::optional<T>& value) {
  option(name, std::is_integral_v<T> ? "N" : "X", help,
         [=, &value](const std::string& given) { value = number_from(given, name, least); });
}

template void Flags::number(const std::string&, int, const std::string&, std::optional<int>&);
template void Flags::number(const std::string&, double, const std::string&, std::optional<double>&);
template void Flags::number(const std::string&, int, const std::string&, int&);
template void Flags::number(const std::string&, std::uint64_t, const std::string&, std::uint64_t&);
template void Flags::number(const std::string&, double, const std::string&, double&);

void Flags::counts(const std::string& name, const std::string& help, CountRange& range) {
  option(name, "N|N-M", help, [name, &range](const std::string& given) {
    const std::size_t dash = given.find('-', 1);
    range.first = number_from(given.substr(0, dash), name, 1);
    range.last = dash == given.npos
                     ? range.first
                     : number_from(given.substr(dash + 1), "the end of " + name, range.first);
  });
}

void Flags::yes_or_no(const std::string& name, const std::string& help,
                      std::optional<bool>& value) {
  option(name, "yes|no", help, [name, &value](const std::string& given) {
    if (given != "yes" && given != "no")
      throw InputError(fmt::format("{} must be yes or no, not \"{}\"", name, given));
    value = given == "yes";
  });
}

void Flags::toggle(const std::string& name, const std::string& help, bool& value) {
  app_->add_flag(name, value, help)->group(section_);
}

std::vector<std::string> split_at_commas(const std::string& list) {
  std::vector<std::string> parts;
  for (std::size_t begin = 0; begin <= list.size();) {
    const std::size_t end = std::min(list.find(',', begin), list.size());
    std::string& part = parts.emplace_back(list, begin, end - begin);
    part.erase(0, part.find_first_not_of(' '));
    part.erase(part.find_last_not_of(' ') + 1);
    begin = end + 1;
  }
  return parts;
}

std::vector<double> numbers_between_commas(const std::string& list) {
  std::vector<double> numbers;
  for (const std::string& part : split_at_commas(list)) {
    const char* end = part.data() + part.size();
    double& number = numbers.emplace_back();
    const auto [stop, error] = std::from_chars(
        part.data() + (part.starts_with('+') && part[1] != '-' ? 1 : 0), end, number);
    if (error != std::errc{} || stop != end || !std::isfinite(number)) return {};
  }
  return numbers;
}

void dispatch(std::span<const Command> commands, int argc, const char* const* argv) {
  CLI::App app("Runs data-parallel jobs on every CPU core and OpenCL device at once.", "scfree");
  app.set_version_flag("--version", "scfree " SCFREE_VERSION);
  app.footer("Example:\n  scfree kmeans\n\nscfree COMMAND --help lists a command's flags.");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(36);
  for (const Command& command : commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
    subcommand->footer(fmt::format("Example:\n  scfree {} {}", command.name, command.example));
    Flags flags(*subcommand);
    command.declare_flags(flags);
    subcommand->callback([&command, flags] { run_command(command, flags); });
  }

  if (argc < 2) throw InputError("name a command; scfree --help lists them");
  check_command_name(commands, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : fmt::format(" {}", argv[1]);
    throw InputError(fmt::format("{}; see scfree{} --help", error.what(), command));
  }
}

}  // namespace scfree::cli
