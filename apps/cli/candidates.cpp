#include "cli/candidates.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/layout.hpp"

namespace scfree::cli {

bool Candidates::add(int k, std::optional<double> score, double objective) {
  all_.push_back({k, score, objective});
  const std::optional<double> best = all_[best_].score;
  if (score && (!best || (prefers_high_ ? *score > *best : *score < *best)))
    best_ = all_.size() - 1;
  return best_ == all_.size() - 1;
}

void Candidates::add_to(Json& json) const {
  for (const auto& [k, score, objective] : all_) {
    json["candidates"].push_back(
        {{"k", k}, {score_name_, score ? Json(*score) : Json()}, {objective_name_, objective}});
  }
}

std::string Candidates::summary() const {
  if (all_.empty()) return "";
  std::vector<Line> lines{{"k", score_name_, objective_name_}};
  for (const auto& [k, score, objective] : all_)
    lines.push_back({std::to_string(k), score ? fmt::format("{:.6g}", *score) : "-",
                     fmt::format("{:.6g}", objective)});
  return fmt::format("{}\nk = {} has the {} {}\n\n", tabulate(lines), all_[best_].k,
                     prefers_high_ ? "highest" : "lowest", score_name_);
}

}  // namespace scfree::cli
