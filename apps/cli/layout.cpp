#include "cli/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "cli/console.hpp"

namespace scfree::cli {
namespace {

std::size_t characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string tabulate(const std::vector<Line>& lines, std::size_t text_columns) {
  std::vector<std::size_t> widths;
  for (const Line& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t j = 0; j < line.size(); ++j)
      widths[j] = std::max(widths[j], characters(line[j]));
  }
  std::string text;
  for (const Line& line : lines) {
    for (std::size_t j = 0; j < line.size(); ++j) {
      const std::size_t padding = widths[j] - characters(line[j]);
      const std::size_t before = j < text_columns ? 0 : padding;
      text.append(before, ' ').append(printable(line[j])).append(padding - before + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string tabulate_part(std::vector<Line> lead, std::span<const std::string> names,
                          const std::function<std::string(std::size_t place)>& value,
                          std::string_view if_cut) {
  constexpr std::size_t max_lines = 17;
  constexpr std::size_t max_columns = 6;
  const bool whole = lead.size() <= max_lines && names.size() <= max_columns;
  lead.resize(std::min(lead.size(), max_lines));
  for (std::size_t i = 0; i < lead.size(); ++i) {
    for (std::size_t j = 0; j < std::min(names.size(), max_columns); ++j)
      lead[i].push_back(i == 0 ? names[j] : value((i - 1) * names.size() + j));
  }
  return whole ? tabulate(lead) : fmt::format("{}(in part; {})\n", tabulate(lead), if_cut);
}

template <class T>
std::string coordinate(T value, double spread) {
  const double digits = 3 + std::log10(std::abs(value) / spread);
  if (!(digits < std::numeric_limits<T>::max_digits10)) return fmt::format("{}", value);
  return fmt::format("{:.{}g}", value, static_cast<int>(std::max(digits, 6.0)));
}

template std::string coordinate(float, double);
template std::string coordinate(double, double);

std::string grouped(Index count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string stage_of_run(std::string_view stage, int run, int runs) {
  return runs > 1 ? fmt::format("run {}/{}: {}", run + 1, runs, stage) : std::string(stage);
}

std::string byte_size(Index bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return fmt::format("{:.{}f} {}", size, unit == 0 ? 0 : 1, units.at(unit));
}

std::string duration(double seconds) {
  return seconds < 1 ? fmt::format("{:.1f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

}  // namespace scfree::cli
