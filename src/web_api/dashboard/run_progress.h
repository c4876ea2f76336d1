// How far a run has come, as series short enough to draw, and what is wrong with it.
#pragma once

#include <span>

#include "data/run/run_history.h"
#include "data/run/run_index.h"
#include "web_api/json.h"

namespace kiai::web_api {

// At most `most` of the rated nets, evenly spread, with the first and the last.
WebJson ratings_json(std::span<const data::NetEntry> nets, std::size_t most);

// Mean losses and speeds over at most `most` stretches.
WebJson history_json(std::span<const data::HistoryPoint> points, std::size_t most, bool is_hosted);

// The last `most`.
WebJson events_json(std::span<const data::HistoryEvent> events, std::size_t most);

// The newest first, each with the lead that it shows by itself.
WebJson rating_matches_json(std::span<const data::RatingMatch> matches, std::size_t most);

WebJson references_json(std::span<const data::ReferenceEntry> references);

WebJson net_json(const data::NetEntry& net);

// A sentence if the trainer is running but getting nowhere. Otherwise empty.
std::string describe_standstill(const data::History& history);

}  // namespace kiai::web_api
