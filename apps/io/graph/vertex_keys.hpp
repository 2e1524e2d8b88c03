// The ids or the names by which a list calls its vertices.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/graph/graph_assembly.hpp"
#include "io/graph/name_table.hpp"

namespace scfree::io {

/// The id that `field` spells, as 7 and 7.0 do. 007 and +7 are names.
std::optional<std::uint64_t> to_id(std::string_view field);

/// Ends a reading by ids, so that one by names can start.
struct FoundName : std::exception {};

/// Gives each vertex a key: its id, or the number of names that came before its own. Threads may
/// share one that reads ids.
class VertexKeys {
 public:
  static VertexKeys ids() { return {false, false}; }
  /// Unless they are `trusted`, names that look like faults in a list of ids are refused.
  static VertexKeys names(bool trusted) { return {true, trusted}; }

  bool are_names() const { return are_names_; }

  /// Throws `FoundName`, or `InputError` at `line`.
  std::uint64_t key(std::string_view field, const LineScanner& line);
  /// The key of an id, or of a name that has come up.
  std::optional<std::uint64_t> find(std::string_view field) const;

  /// From now on, refuses any vertex but these, which are all that have come up.
  void restrict_to(std::vector<std::uint64_t> keys, std::string file_name);
  void check_listed(std::uint64_t id, const LineScanner& line) const {
    if (listed_ && listed_->find(id) < 0) fail_unlisted(std::to_string(id), line);
  }

  /// Refuses a few words among many ids, such as a footer, and numbers that are no ids, such as -1.
  void check_names_are_meant() const;
  /// The names in the order of their bytes, or none. Changes each key in `edges` to its position.
  std::vector<std::string> sort_names(EdgePieces& edges) &&;

 private:
  VertexKeys(bool are_names, bool trusts_names)
      : are_names_(are_names), trusts_names_(trusts_names) {}

  std::uint64_t key_of_name(std::string_view field, const LineScanner& line);
  std::uint32_t add_name(std::string_view field, const LineScanner& line);
  void check_name(std::string_view field, const LineScanner& line) const;
  [[noreturn]] void fail_unlisted(std::string_view vertex, const LineScanner& line) const;

  bool are_names_;
  bool trusts_names_;
  std::optional<SortedIds> listed_;
  std::string list_name_;
  NameTable composed_names_;
  /// The keys whose names were first spelled in another form, which is kept for the outputs.
  std::vector<std::pair<std::uint32_t, std::string>> spellings_;
  std::vector<bool> is_word_;  ///< For each key.
  std::int64_t fields_ = 0;
  std::int64_t words_ = 0;
  std::string first_doubt_;  ///< The place and text of the first name that is not all digits.
};

}  // namespace scfree::io
