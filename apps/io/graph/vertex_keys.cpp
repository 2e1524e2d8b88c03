#include "io/graph/vertex_keys.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "io/file/normal_forms.hpp"
#include "io/text/cell.hpp"
#include "io/text/escaping.hpp"

namespace scfree::io {
namespace {

/// An id that went through an array of floats, as 7.0 or 7.000000e+00, if it kept all its digits.
std::optional<std::uint64_t> id_of_float(std::string_view field) {
  const CellKind kind = classify(field);
  if (kind != CellKind::decimal_point && kind != CellKind::whole) return std::nullopt;
  const double value = parse_number<double>(field);
  const std::string_view mantissa = field.substr(0, field.find_first_of("eEdD"));
  const auto digits = std::count_if(mantissa.begin(), mantissa.end(),
                                    [](char letter) { return letter >= '0' && letter <= '9'; });
  const bool may_be_thousands = field.size() > 4 && field.substr(field.size() - 4) == ".000";
  // R writes 100000 as 1e+05.
  const bool is_round = digits == 1 && field.substr(1).starts_with("e+");
  const double limit =
      is_round ? 0x1p53 : std::min(0x1p53, std::pow(10.0, static_cast<double>(digits)));
  if (value < 0 || value >= limit || value != std::floor(value) || may_be_thousands) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(value);
}

/// Digits that would lose something as a number: 007, +4930123, or more than 64 bits hold.
bool is_digit_string(std::string_view field) {
  return field.find_first_not_of("0123456789", field.starts_with('+') ? 1 : 0) == field.npos;
}

/// What exports write for no value, and the rule under a printed table's header.
bool is_placeholder(std::string_view field) {
  return (classify(field) == CellKind::missing && !starts_as_number(field)) || field == "\\N" ||
         starts_with_spreadsheet_error(field) ||
         (field.size() > 2 && field.find_first_not_of("-=:") == field.npos);
}

}  // namespace

std::optional<std::uint64_t> to_id(std::string_view field) {
  field = trim(field);
  const bool is_padded = field.size() > 1 && field[0] == '0' && field[1] != '.';
  if (is_padded || field.starts_with('+')) return std::nullopt;
  const char* const end = field.data() + field.size();
  std::uint64_t id = 0;
  const auto [stop, error] = std::from_chars(field.data(), end, id);
  if (error == std::errc() && stop == end) return id;
  return id_of_float(field);
}

std::uint64_t VertexKeys::key(std::string_view field, const LineScanner& line) {
  if (field.empty()) {
    line.fail(
        "a vertex is missing from {}; complete the line, or see --separator, --skip and --format",
        quote(trim(line.line())));
  }
  if (are_names_) return key_of_name(field, line);
  const std::optional<std::uint64_t> id = to_id(field);
  if (!id) throw FoundName();
  check_listed(*id, line);
  return *id;
}

std::uint64_t VertexKeys::key_of_name(std::string_view field, const LineScanner& line) {
  const std::optional<std::uint64_t> known = find(field);
  const std::uint64_t key = known ? *known : add_name(field, line);
  ++fields_;
  words_ += is_word_[key] ? 1 : 0;
  return key;
}

std::uint32_t VertexKeys::add_name(std::string_view field, const LineScanner& line) {
  check_name(field, line);
  std::string name = from_cell(field);
  if (listed_) fail_unlisted(quote(name), line);
  if (std::ssize(composed_names_) == max_items) line.fail("the most vertices is {}", max_items);
  is_word_.push_back(classify(field) == CellKind::word);
  if (first_doubt_.empty() && !is_digit_string(field) && !to_id(field)) {
    first_doubt_ = line.file().message(line.line_number(), quote(field));
  }
  std::string normal = composed(name);
  if (normal != name) spellings_.emplace_back(composed_names_.size(), std::move(name));
  return composed_names_.add(std::move(normal));
}

void VertexKeys::check_name(std::string_view field, const LineScanner& line) const {
  if (!line.text().decodes(field)) {
    line.fail("the name {} does not decode, and so could merge with another; {}", quote(field),
              encoding_advice);
  }
  if (std::ranges::any_of(field, [](unsigned char byte) { return byte < ' ' && byte != '\t'; })) {
    line.fail("the name {} has a control character; remove it, or {}", quote(field),
              encoding_advice);
  }
  if (!trusts_names_ && is_placeholder(field)) {
    line.fail("{} seems to stand for no vertex; remove the line, or pass --names if it is a name",
              quote(field));
  }
}

std::optional<std::uint64_t> VertexKeys::find(std::string_view field) const {
  if (!are_names_) return to_id(field);
  return composed_names_.find(composed(from_cell(field)));
}

void VertexKeys::restrict_to(std::vector<std::uint64_t> keys, std::string file_name) {
  sort_distinct(keys);
  listed_.emplace(std::move(keys));
  list_name_ = std::move(file_name);
}

void VertexKeys::fail_unlisted(std::string_view vertex, const LineScanner& line) const {
  line.fail("vertex {} is not in {}; add it there, or remove this edge", vertex, list_name_);
}

void VertexKeys::check_names_are_meant() const {
  if (trusts_names_ || first_doubt_.empty() || 4 * words_ > fields_) return;
  throw InputError(
      fmt::format("{} is not a vertex id, from 0 to 2^64 - 1 in digits; correct the line, or pass "
                  "--footer N for totals at the end, or --names to read every vertex as a name",
                  first_doubt_));
}

std::vector<std::string> VertexKeys::sort_names(EdgePieces& edges) && {
  if (!are_names_) return {};
  std::vector<std::string> by_key = std::move(composed_names_).release();
  for (auto& [key, spelling] : spellings_) by_key[key] = std::move(spelling);
  std::vector<std::uint32_t> order(by_key.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) { return by_key[a] < by_key[b]; });
  std::vector<std::string> names;
  names.reserve(order.size());
  std::vector<std::uint32_t> positions(order.size());
  for (const std::uint32_t key : order) {
    positions[key] = names.size();
    names.push_back(std::move(by_key[key]));
  }
  for (EdgeRows& piece : edges) {
    for (std::uint64_t& key : piece.ends) key = positions[key];
    for (std::uint64_t& key : piece.other_vertices) key = positions[key];
  }
  return names;
}

}  // namespace scfree::io
