#include "cli/device_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/layout.hpp"
#include "solvers/em/fixed_case.hpp"
#include "solvers/kmeans/fixed_case.hpp"
#include "solvers/pca/fixed_case.hpp"
#include "solvers/tensor/fixed_case.hpp"

namespace scfree::cli {
namespace {

template <class T>
void add_table_solvers(std::vector<FixedCase>& cases) {
  using kmeans::Search;
  for (const Search search : {Search::screen, Search::shortlists, Search::product})
    cases.push_back(kmeans::fixed_case<T>(search));
  cases.insert(cases.end(), {em::fixed_case<T>(), pca::fixed_case<T>()});
}

}  // namespace

std::vector<CaseResult> check_all_cases(const DeviceInfo& device, const Options& options) {
  std::vector<FixedCase> cases = skeleton_cases();
  add_table_solvers<float>(cases);
  add_table_solvers<double>(cases);
  cases.push_back(tensor::fixed_case);
  return check_device(device.index, cases, options);
}

bool all_pass(const std::vector<CaseResult>& results) {
  return std::ranges::all_of(results, [](const CaseResult& result) {
    return result.status == "right" || result.status == "skipped";
  });
}

std::string table_of(const std::vector<CaseResult>& results) {
  std::vector<Line> lines{{"case", "result", "million elements/s"}};
  std::string details;
  for (const CaseResult& result : results) {
    lines.push_back({result.name, result.status,
                     result.rate > 0 ? fmt::format("{:.2f}", result.rate / 1e6) : "-"});
    if (!result.detail.empty())
      details += fmt::format("{}: {}\n", result.name, printable(result.detail));
  }
  return tabulate(lines, 2) + details;
}

}  // namespace scfree::cli
