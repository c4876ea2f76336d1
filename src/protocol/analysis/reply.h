// Writes the lines of KataGo's JSON analysis protocol, without their line ends.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "protocol/analysis/request.h"

namespace kiai::protocol {

// About a line whose id is not known.
std::string format_error(std::string_view text);
std::string format_error(std::string_view id, std::string_view field, std::string_view text);
std::string format_warning(std::string_view id, std::string_view field, std::string_view text);

// A JSON array.
std::string format_models(std::span<const backend::Model> models);

// `human` is the human-style net's opinion of the root, if it was asked.
std::string format_turn(const Query& query, int turn, const search::AnalysisReport& report,
                        const std::optional<backend::RawOutput>& human, bool is_during_search);

// For a turn that was terminated before its search began.
std::string format_unsearched_turn(const Query& query, int turn);

}  // namespace kiai::protocol
