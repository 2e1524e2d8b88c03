// Standard error: notes, the progress bar and errors.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include <scfree/range.hpp>

namespace scfree::cli {

/// `text` with a space for each control character, which a terminal would act on. Keeps line ends
/// only if asked.
std::string printable(std::string_view text, bool keep_lines = false);

void print_error(std::string_view message);

class Console {
 public:
  /// A quiet console shows nothing. The bar needs a terminal too.
  explicit Console(bool quiet);
  ~Console() { clear_progress(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void note(std::string_view message);
  void notes(std::span<const std::string> messages);

  /// Draws the bar, at most some times a second unless the stage has changed.
  void progress(std::string_view stage, Index done, Index limit, std::string_view detail = "");
  /// Names a stage whose length is unknown, in the bar's place.
  void status(std::string_view stage);
  void clear_progress();

 private:
  bool quiet_;
  bool draws_bar_;
  std::string drawn_stage_;  ///< Empty while no bar is shown.
  std::chrono::steady_clock::time_point drawn_at_;
};

}  // namespace scfree::cli
