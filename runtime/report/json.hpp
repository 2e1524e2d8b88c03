// The library's few uses of JSON. nlohmann-json takes long to compile, so it stays behind this.
#pragma once

#include <string>
#include <string_view>

#include <scfree/report.hpp>

namespace scfree::detail {

/// `text` in quotes, escaped, and with anything that is not UTF-8 replaced.
std::string json_string(std::string_view text);

/// A report as text, to send to other ranks, and back.
std::string pack(const Report& report);
Report unpack(const std::string& text);

}  // namespace scfree::detail
