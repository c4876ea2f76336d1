// Readers of the values in an analysis query. Each throws UsageError saying what it wanted, and
// leaves it to the caller to say where.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/options.h"
#include "engine/json_request.h"

namespace kiai {

using Json = nlohmann::json;

double json_real(const Json& value, Range<double> range);
std::int64_t json_integer(const Json& value, Range<double> range);
// A string's content, and anything else as JSON.
std::string json_text(const Json& value);

Color json_player(const Json& value);
std::vector<Game::Play> json_plays(const Json& value, BoardSize size);
// As in KataGo, chains that are given no liberty are left out.
std::vector<Game::Stone> json_stones(const Json& value, BoardSize size);
std::vector<int> json_turns(const Json& value, std::size_t last);
std::vector<MoveFilter> json_filters(const Json& value, BoardSize size, bool only);

}  // namespace kiai
