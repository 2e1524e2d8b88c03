// A model as JSON. docs/models.md has the format.
#pragma once

#include <filesystem>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "model/model.hpp"

namespace scfree::model {

/// The command that fits such a model.
std::string_view kind_of(const Model& model);

/// Adds the columns, the precision, any scaling and what was fitted.
void add_to_json(nlohmann::ordered_json& json, const Model& model);

/// The file appears whole or not at all.
void save(const std::filesystem::path& path, const Model& model);

/// Reads a file of any format so far. Throws `InputError`, with the key at fault.
Model load(const std::filesystem::path& path);

}  // namespace scfree::model
