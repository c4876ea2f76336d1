// The parts of review_json that a page fetches one by one while a review runs.
#pragma once

#include <nlohmann/json.hpp>

#include "review/review.h"

namespace kiai::review {

// One element of its `turns`.
nlohmann::ordered_json turn_json(const Review& review, int turn);
// Its `mistakes`.
nlohmann::ordered_json mistakes_json(const Review& review);

}  // namespace kiai::review
