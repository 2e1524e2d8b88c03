// What a front end is given, and what it gives back.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace scfree::translate {

struct Request {
  std::string path;  ///< As messages name it.
  std::string text;
  std::filesystem::path output_folder = ".";
  std::vector<std::string> include_folders{};
  std::vector<std::string> definitions{};  ///< NAME or NAME=VALUE.
};

struct Translation {
  std::string code;
  std::string explanation;
  std::vector<std::string> notes;         ///< What the user should know even without asking.
  std::vector<std::string> dependencies;  ///< The files that were read.
};

/// Throws `Refusal`.
Translation translate_c(const Request& request);
/// Likewise.
Translation translate_matlab(const Request& request);

}  // namespace scfree::translate
