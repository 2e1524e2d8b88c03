#include "cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace scfree::cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

/// There is nowhere to report that standard error failed.
void show(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stderr); }

bool is_capable_terminal() {
  const char* kind = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string printable(std::string_view text, bool keep_lines) {
  std::string shown(text);
  const auto is_control = [&](unsigned char c) {
    return (c < ' ' || c == 0x7f) && !(keep_lines && c == '\n');
  };
  std::ranges::replace_if(shown, is_control, ' ');
  return shown;
}

void print_error(std::string_view message) {
  show(fmt::format("scfree: {}\n", printable(message, true)));
}

Console::Console(bool quiet) : quiet_(quiet), draws_bar_(!quiet && is_capable_terminal()) {}

void Console::note(std::string_view message) {
  if (quiet_) return;
  clear_progress();
  show(fmt::format("scfree: note: {}\n", printable(message)));
}

void Console::notes(std::span<const std::string> messages) {
  for (const std::string& message : messages) note(message);
}

void Console::progress(std::string_view stage, Index done, Index limit, std::string_view detail) {
  if (!draws_bar_) return;
  const auto now = std::chrono::steady_clock::now();
  if (stage == drawn_stage_ && now - drawn_at_ < std::chrono::milliseconds(80)) return;
  drawn_stage_ = stage;
  drawn_at_ = now;

  constexpr Index width = 24;
  const std::string filled(width * done / std::max<Index>(limit, 1), '#');
  const std::string line =
      fmt::format("{} [{:.<{}}] {}/{} {}", stage, filled, width, done, limit, detail);
  // A line that wraps could not be erased.
  show(fmt::format("{}{}", erase_line, line.substr(0, terminal_columns() - 1)));
}

void Console::status(std::string_view stage) {
  if (!draws_bar_) return;
  drawn_stage_ = stage;
  show(fmt::format("{}{}...", erase_line, stage));
}

void Console::clear_progress() {
  if (!drawn_stage_.empty()) show(erase_line);
  drawn_stage_.clear();
}

}  // namespace scfree::cli
