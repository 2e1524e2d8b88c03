#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <bit>
#include <cmath>
#include <sstream>
#include <unordered_map>

#include "io/table/table_writer.hpp"
#include "table_fixtures.hpp"

namespace scfree::io::test {
namespace {

/// Checks `property` on the same cases in every run.
template <class Property>
void check_property(const Property& property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = 100;
  rc::detail::TestListenerAdapter silent;
  const std::unordered_map<std::string, rc::detail::Reproduce> no_replays;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters,
                                                silent, no_replays);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  CHECK_MESSAGE(result.template is<rc::detail::SuccessResult>(), message.str());
}

int any_below(int bound) { return *rc::gen::resize(100, rc::gen::inRange(0, bound)); }

std::string any_text(const Names& pieces, int max_pieces) {
  std::string text;
  for (int count = any_below(max_pieces + 1); count > 0; --count) {
    text += pieces[any_below(static_cast<int>(pieces.size()))];
  }
  return text;
}

/// Any finite value, subnormal ones included.
template <class T, class Bits>
T any_finite() {
  const auto bits = static_cast<Bits>(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
  const T value = std::bit_cast<T>(bits);
  return std::isfinite(value) ? value : 0;
}

template <class T, class Bits>
void table_reads_back() {
  Names names(1 + any_below(4));
  for (std::string& name : names) {
    name = "x" + any_text({",", ";", "\t", " ", "\"", "\n", "#", "é", "1"}, 4) + "x";
  }
  std::vector<T> values(names.size() * (1 + any_below(5)));
  for (T& value : values) value = any_finite<T, Bits>();
  const std::string file = Names{"a.csv", "a.tsv", "a.npy"}[any_below(3)];

  const ScratchFolder folder;
  write_table<T>(folder / file, names, values);
  const Table table = load_file<T>(folder / file);
  RC_LOG() << folder.read(file) << table.error;
  RC_ASSERT(bytes_of(table.values) == bytes_of(Values(values.begin(), values.end())));
  RC_ASSERT(file == "a.npy" || table.names == names);
}

TEST_CASE("property: a written table reads back bit for bit") {
  check_property([] { table_reads_back<float, std::uint32_t>(); });
  check_property([] { table_reads_back<double, std::uint64_t>(); });
}

TEST_CASE("property: any text gives finite values or an InputError") {
  check_property([] {
    const std::string text = any_text({"1", "0", "2.5", "e", "-", "x", "NA", ",", ",", ";", "\t",
                                       " ", "\"", "#", "\n", "\n", "\r", "\xe9"},
                                      30);
    const Table table = load<float>(text, dropping());
    RC_LOG() << text;
    RC_ASSERT(table.error.empty() != table.values.empty());
    for (const double value : table.values) RC_ASSERT(std::isfinite(value));
  });
}

}  // namespace
}  // namespace scfree::io::test
