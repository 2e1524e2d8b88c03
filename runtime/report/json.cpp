#include "report/json.hpp"

#include <nlohmann/json.hpp>

namespace scfree {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerReport, rank, name, kind, path, transport, slots, tasks,
                                   elements, launches, bytes_copied, busy_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, workers, compile_seconds, checkpoints,
                                   checkpoint_seconds, notes)

namespace detail {
namespace {

std::string text_of(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string json_string(std::string_view text) { return text_of(text); }

std::string pack(const Report& report) { return text_of(report); }

Report unpack(const std::string& text) { return nlohmann::json::parse(text); }

}  // namespace detail
}  // namespace scfree
