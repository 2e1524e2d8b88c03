// The outputs of the drivers that work on a table: a result for each row, and a model.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <scfree/array.hpp>

#include "cli/table_input.hpp"
#include "model/model.hpp"

namespace scfree::cli {

struct TableSolverFlags : SolverFlags {
  std::string save;

  void declare(Flags& flags, const std::string& picture);
  /// As `check_outputs`, with the model.
  void check(const std::vector<std::string>& inputs, std::vector<std::string> tables,
             const std::string& scores_plot = {}) const;
  /// Writes `model` if that is asked for, on the leading rank.
  void write_model(const Driver& driver, const model::Model& model) const;
};

/// Each has the leading rank write a line for every row of the input, dropped ones too, a piece at
/// a time. The array has those that `table` delivers.
void write_labels(Driver& driver, const std::string& file, const io::TableReader& table,
                  const Array<int>& labels);
template <class T>
void write_scores(Driver& driver, const std::string& file, const io::TableReader& table,
                  const Array<T>& scores);

/// "PC1", "PC2" and so on.
std::vector<std::string> component_names(Index count);

}  // namespace scfree::cli
