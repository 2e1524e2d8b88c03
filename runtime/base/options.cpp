// Options as text: the one parser behind flags and environment variables.
#include <fmt/core.h>

#include <charconv>
#include <initializer_list>
#include <string>
#include <utility>

#include <scfree/error.hpp>
#include <scfree/options.hpp>

#include "base/settings.hpp"

namespace scfree {
namespace {

/// An option's name and the text given for it.
struct Text {
  std::string_view name;
  std::string_view value;

  [[noreturn]] void refuse(std::string_view expected) const {
    throw InputError(fmt::format("{} must be {}, not \"{}\"", name, expected, value));
  }
};

template <class T>
T parse_choice(Text text, const std::vector<std::pair<std::string_view, T>>& choices) {
  std::string expected;
  for (const auto& [spelling, choice] : choices) {
    if (spelling == text.value) return choice;
    expected += fmt::format("{}{}", expected.empty() ? "one of " : ", ", spelling);
  }
  text.refuse(expected);
}

template <class T>
T parse_integer(Text text) {
  T value{};
  const char* end = text.value.data() + text.value.size();
  const auto [stop, error] = std::from_chars(text.value.data(), end, value);
  if (error == std::errc::result_out_of_range) text.refuse("a whole number closer to 0");
  if (error != std::errc{} || stop != end) text.refuse("a whole number");
  return value;
}

/// Bytes, with an optional binary suffix: "512", "64M", "1.5GiB".
Index parse_size(Text text) {
  constexpr std::string_view expected = "a size such as 64M or 2G";
  double number = 0;
  const char* end = text.value.data() + text.value.size();
  const auto [stop, error] =
      std::from_chars(text.value.data(), end, number, std::chars_format::fixed);
  std::string_view suffix(stop, end - stop);
  if (const std::size_t prefix = std::string_view("KkMmGgTt").find(suffix.substr(0, 1));
      !suffix.empty() && prefix != std::string_view::npos) {
    number *= static_cast<double>(Index{1} << (10 * (prefix / 2 + 1)));
    suffix.remove_prefix(suffix.substr(1).starts_with("iB") ? 2 : 1);
  }
  const bool in_range = number >= 0 && number < 0x1p62;
  if (error != std::errc{} || !in_range || !(suffix.empty() || suffix == "B"))
    text.refuse(expected);
  return static_cast<Index>(number);
}

double parse_seconds(Text text) {
  double seconds = 0;
  const char* end = text.value.data() + text.value.size();
  const auto [stop, error] = std::from_chars(text.value.data(), end, seconds);
  if (error != std::errc{} || stop != end || !(seconds >= 0))
    text.refuse("a number of seconds from 0, or inf");
  return seconds;
}

template <class Parse>
auto parse_list(Text text, const Parse& parse) {
  std::vector<decltype(parse(text))> items;
  for (std::string_view rest = text.value;;) {
    const std::size_t comma = rest.find(',');
    items.push_back(parse({text.name, rest.substr(0, comma)}));
    if (comma == std::string_view::npos) return items;
    rest.remove_prefix(comma + 1);
  }
}

Feature parse_feature(Text text) {
  return parse_choice<Feature>(text, {{"svm", Feature::svm},
                                      {"host-buffer", Feature::host_buffer},
                                      {"copy-overlap", Feature::copy_overlap},
                                      {"f64", Feature::f64},
                                      {"int64-atomics", Feature::int64_atomics},
                                      {"ptx", Feature::ptx},
                                      {"avx512", Feature::avx512},
                                      {"avx2", Feature::avx2}});
}

}  // namespace

std::map<Scheduler, std::string_view>& detail::policy_names() {
  static std::map<Scheduler, std::string_view> names;
  return names;
}

void Options::set(std::string_view name, std::string_view value) {
  const Text text{name, value};
  if (name == "device") {
    device = parse_choice<Path>(text, {{"auto", Path::automatic},
                                       {"fused", Path::fused},
                                       {"discrete", Path::discrete},
                                       {"cpu", Path::cpu}});
  } else if (name == "cpu-threads") {
    cpu_threads = parse_integer<int>(text);
  } else if (name == "opencl-device") {
    opencl_device = parse_list(text, parse_integer<int>);
  } else if (name == "scheduler") {
    std::vector<std::pair<std::string_view, Scheduler>> choices;
    for (const auto& [policy, spelling] : detail::policy_names())
      choices.emplace_back(spelling, policy);
    scheduler = parse_choice(text, choices);
  } else if (name == "chunk") {
    chunk = parse_integer<Index>(text);
  } else if (name == "transport") {
    transport = parse_choice<Transport>(
        text, {{"auto", Transport::automatic}, {"launch", Transport::launch}});
  } else if (name == "device-memory") {
    device_memory = parse_size(text);
  } else if (name == "host-memory") {
    host_memory = parse_size(text);
  } else if (name == "group-size") {
    group_size = parse_integer<int>(text);
  } else if (name == "groups") {
    groups = parse_integer<int>(text);
  } else if (name == "disable") {
    disable = parse_list(text, parse_feature);
  } else if (name == "cache-dir") {
    cache_dir = value;
  } else if (name == "reproducible") {
    reproducible =
        parse_choice<bool>(text, {{"1", true}, {"0", false}, {"true", true}, {"false", false}});
  } else if (name == "checkpoint-seconds") {
    checkpoint_seconds = parse_seconds(text);
  } else {
    throw InputError(fmt::format("there is no option named \"{}\"", name));
  }
}

}  // namespace scfree
