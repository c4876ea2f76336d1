// Readers of the values in an analysis query. Each throws UsageError saying what it wanted, and
// leaves it to the caller to say where.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/options/options.h"
#include "protocol/analysis/request.h"

namespace kiai::protocol {

using Json = nlohmann::json;

double json_real(const Json& value, Range<double> range);
std::int64_t json_integer(const Json& value, Range<double> range);
// A string's content, and anything else as JSON.
std::string json_text(const Json& value);

go::Color json_player(const Json& value);
std::vector<go::Game::Play> json_plays(const Json& value, go::BoardSize size);
// As in KataGo, chains that are given no liberty are left out.
std::vector<go::Game::Stone> json_stones(const Json& value, go::BoardSize size);
std::vector<int> json_turns(const Json& value, std::size_t last);
std::vector<search::MoveFilter> json_filters(const Json& value, go::BoardSize size, bool only);

}  // namespace kiai::protocol
