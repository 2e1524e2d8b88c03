// In user code a declared name means its declaration, as it does on a device, whatever else the
// program calls by that name. User code stands in a class that inherits a member for each
// declaration that it names, and C++ looks there before any namespace.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace scfree::detail {

constexpr bool in_identifier(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Whether `word` is an identifier in `text`.
constexpr bool mentions(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !in_identifier(text[at - 1])) &&
        (end == text.size() || !in_identifier(text[end])))
      return true;
  }
  return false;
}

template <class Declared>
struct LeftToNamespaces {};

/// The members for those of `All` declarations that `Text` names. Namespaces decide on a name that
/// is declared twice, which devices refuse, and on one after `struct`, where an alias may not
/// stand.
template <class Text, class... All>
struct MembersFor {
  template <class One>
  static constexpr bool binds = mentions(Text::text, One::name) &&
                                !mentions(Text::text, One::tag) &&
                                (0 + ... + (All::name == One::name)) == 1;

  struct Members
      : std::conditional_t<binds<All>, typename All::ScfreeMember, LeftToNamespaces<All>>... {};
};

// A declaration may stand in any namespace, and only a friend's definition reaches this one from
// there. The list is the translation unit's own.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
namespace {  // NOLINT(cert-dcl59-cpp, google-build-namespaces)

template <std::size_t Position>
struct ListEntry {
  friend auto declared_at(ListEntry /*position*/);
};

template <std::size_t Position, class Declared>
struct FillEntry {
  friend auto declared_at(ListEntry<Position> /*position*/) { return Declared{}; }
};

/// The list as it is where `Text` stands. Each caller has a type of its own, and so reads it
/// afresh.
template <class Text, class... All>
struct DeclaredBefore : MembersFor<Text, All...> {
  static constexpr std::size_t count = sizeof...(All);
};

template <class Text, class... Some>
requires requires(Text* text) { declared_at(ListEntry<sizeof...(Some)>{}); }
struct DeclaredBefore<Text, Some...>
    : DeclaredBefore<Text, Some..., decltype(declared_at(ListEntry<sizeof...(Some)>{}))> {};

}  // namespace
#pragma GCC diagnostic pop

}  // namespace scfree::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations, not expressions.

/// The head of the class `Name`, which holds the code that `user_text` spells.
#define SCFREE_DETAIL_USER_CLASS(Name, user_text)                          \
  struct Name##_Text {                                                     \
    [[maybe_unused]] static constexpr ::std::string_view text = user_text; \
  };                                                                       \
  struct Name : ::scfree::detail::DeclaredBefore<Name##_Text>::Members

/// Lists `declared`, with the member that the other arguments declare.
#define SCFREE_DETAIL_LIST_NAME(declared, ...)                                              \
  namespace {                                                                               \
  struct ScfreeName_##declared {                                                            \
    [[maybe_unused]] static constexpr ::std::string_view name = #declared,                  \
                                                         tag = "struct " #declared, text{}; \
    struct ScfreeMember {                                                                   \
      __VA_ARGS__                                                                           \
    };                                                                                      \
  };                                                                                        \
  }                                                                                         \
  static_assert(                                                                            \
      ::std::is_empty_v<::scfree::detail::FillEntry<                                        \
          ::scfree::detail::DeclaredBefore<ScfreeName_##declared>::count, ScfreeName_##declared>>)

// NOLINTEND(bugprone-macro-parentheses)
