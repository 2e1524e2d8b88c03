// The numbers of clusters that a range of -k tries.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/driver.hpp"

namespace scfree::cli {

class Candidates {
 public:
  /// Of the score that ranks them, and of the objective of each fit, as JSON keys.
  Candidates(std::string score_name, std::string objective_name, bool prefers_high)
      : score_name_(std::move(score_name)),
        objective_name_(std::move(objective_name)),
        prefers_high_(prefers_high) {}

  /// Returns whether it is the best so far. Of equal scores the first is, and any beats none.
  bool add(int k, std::optional<double> score, double objective);

  /// Each has nothing unless some were added.
  void add_to(Json& json) const;
  std::string summary() const;

 private:
  struct Candidate {
    int k = 0;
    std::optional<double> score;
    double objective = 0;
  };

  std::string score_name_;
  std::string objective_name_;
  bool prefers_high_;
  std::vector<Candidate> all_;
  std::size_t best_ = 0;
};

}  // namespace scfree::cli
