#include "model/model_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>

#include "io/file/atomic_file.hpp"
#include "io/file/compression.hpp"
#include "io/file/text_encoding.hpp"

namespace scfree::model {
namespace {

using Json = nlohmann::ordered_json;
using Extents = std::span<const std::size_t>;

constexpr int newest_format = 1;
/// In the order of `Model::fitted`.
constexpr std::array<std::string_view, 3> kinds{"kmeans", "em", "pca"};

/// `values` as a list of arrays of `extents`.
Json nested(std::span<const double> values, Extents extents) {
  if (extents.empty()) return std::vector(values.begin(), values.end());
  std::size_t size = 1;
  for (const std::size_t extent : extents) size *= extent;
  Json list = Json::array();
  for (; !values.empty(); values = values.subspan(size))
    list.push_back(nested(values.first(size), extents.subspan(1)));
  return list;
}

class ModelParser {
 public:
  ModelParser(const io::InputFile& file, const nlohmann::json& json) : file_(file), json_(json) {}

  Model parse() {
    if (!json_.contains("format")) file_.fail("this is no model; write one with --save");
    const nlohmann::json& format = json_["format"];
    require(format.is_number_unsigned() && format > 0, "format", "a whole number from 1");
    if (format > newest_format) {
      file_.fail(
          fmt::format("this model has format {}, and this release reads up to {}; use a newer one",
                      format.dump(), newest_format));
    }
    Model model;
    model.columns = names();
    width_ = model.columns.size();
    model.f32 = choice("precision", std::array<std::string_view, 2>{"f32", "f64"}) == "f32";
    const std::string_view kind = choice("model", kinds);
    if (kind != "pca" && (json_.contains("mean") || json_.contains("scale")))
      model.scaling = scaling();
    if (kind == "kmeans")
      model.fitted = Centres{numbers("centers", std::array{count("centers"), width_})};
    if (kind == "em") model.fitted = mixture();
    if (kind == "pca") model.fitted = analysis();
    return model;
  }

 private:
  Scaling scaling() const {
    return {numbers("mean", std::array{width_}), positives("scale", width_)};
  }

  em::Mixture mixture() const {
    const bool full =
        choice("covariance", std::array<std::string_view, 2>{"full", "diag"}) == "full";
    const std::array extents{count("weights"), width_, width_};
    return {full ? em::Covariance::full : em::Covariance::diagonal,
            positives("weights", extents[0]), numbers("means", Extents(extents).first(2)),
            numbers("covariances", Extents(extents).first(full ? 3 : 2))};
  }

  pca::Analysis analysis() const {
    const std::size_t kept = count("components");
    auto [mean, scale] = scaling();
    return {std::move(mean), std::move(scale), numbers("eigenvalues", std::array{kept}),
            numbers("explained_ratio", std::array{kept}),
            numbers("components", std::array{kept, width_})};
  }

  std::vector<std::string> names() const {
    const nlohmann::json& list = at("columns");
    require(count("columns") > 0 && std::all_of(list.begin(), list.end(),
                                                [](const auto& name) { return name.is_string(); }),
            "columns", "a list of names");
    return list;
  }

  std::string_view choice(const char* key, std::span<const std::string_view> choices) const {
    const nlohmann::json& value = at(key);
    const auto found =
        std::ranges::find(choices, value.is_string() ? value.get<std::string>() : "");
    require(found != choices.end(), key, fmt::format("{}", fmt::join(choices, " or ")));
    return *found;
  }

  std::size_t count(const char* key) const {
    require(at(key).is_array() && !at(key).empty(), key, "a list that is not empty");
    return at(key).size();
  }

  std::vector<double> numbers(const char* key, Extents extents) const {
    std::vector<double> values;
    require(flatten(at(key), extents, values), key,
            fmt::format("{} numbers", fmt::join(extents, " x ")));
    return values;
  }

  std::vector<double> positives(const char* key, std::size_t size) const {
    std::vector<double> values = numbers(key, std::array{size});
    require(std::ranges::min(values) > 0, key, "positive");
    return values;
  }

  static bool flatten(const nlohmann::json& list, Extents extents, std::vector<double>& values) {
    if (extents.empty()) {
      if (list.is_number()) values.push_back(list);
      return list.is_number();
    }
    return list.is_array() && list.size() == extents.front() &&
           std::all_of(list.begin(), list.end(),
                       [&](const auto& item) { return flatten(item, extents.subspan(1), values); });
  }

  const nlohmann::json& at(const char* key) const {
    if (!json_.contains(key)) file_.fail(fmt::format("the model lacks \"{}\"", key));
    return json_[key];
  }

  void require(bool holds, std::string_view key, std::string_view wanted) const {
    if (!holds) file_.fail(fmt::format("the model's \"{}\" must be {}", key, wanted));
  }

  const io::InputFile& file_;
  const nlohmann::json& json_;
  std::size_t width_ = 0;
};

}  // namespace

std::string_view kind_of(const Model& model) { return kinds.at(model.fitted.index()); }

void add_to_json(Json& json, const Model& model) {
  const std::array row{model.columns.size()};
  json["columns"] = model.columns;
  json["precision"] = model.f32 ? "f32" : "f64";
  if (model.scaling) {
    json["mean"] = model.scaling->mean;
    json["scale"] = model.scaling->scale;
  }
  if (const auto* centres = std::get_if<Centres>(&model.fitted))
    json["centers"] = nested(centres->values, row);
  if (const auto* mixture = std::get_if<em::Mixture>(&model.fitted)) {
    const bool full = mixture->covariance == em::Covariance::full;
    json["covariance"] = full ? "full" : "diag";
    json["weights"] = mixture->weights;
    json["means"] = nested(mixture->means, row);
    json["covariances"] = nested(mixture->covariances, std::vector(full ? 2 : 1, row.front()));
  }
  if (const auto* analysis = std::get_if<pca::Analysis>(&model.fitted)) {
    json["mean"] = analysis->mean;
    json["scale"] = analysis->deviations;
    json["eigenvalues"] = analysis->eigenvalues;
    json["explained_ratio"] = analysis->explained_ratio;
    json["components"] = nested(analysis->components, row);
  }
}

void save(const std::filesystem::path& path, const Model& model) {
  Json json{{"format", newest_format}, {"model", kind_of(model)}};
  add_to_json(json, model);
  io::AtomicFile file(path);
  file.write(json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
  file.commit();
}

Model load(const std::filesystem::path& path) {
  const io::TextFile text =
      io::decode_text(io::open_unpacked(path), "", "a model is JSON, and comes before the tables");
  nlohmann::json json;
  try {
    json = nlohmann::json::parse(text.file.peek(text.start, text.file.size()));
  } catch (const nlohmann::json::exception& error) {
    constexpr std::size_t longest = 200;
    const std::string_view cause = error.what();
    text.file.fail(fmt::format("this is no model, which is JSON and comes before the tables: {}",
                               io::valid_utf8(cause.substr(cause.find(' ') + 1, longest))));
  }
  return ModelParser(text.file, json).parse();
}

}  // namespace scfree::model
