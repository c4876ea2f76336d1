// Tells what kind of mistake a move was. docs/review.md states the evidence that each kind needs.
#pragma once

#include <array>
#include <span>

#include "review/verdict.h"

namespace kiai::review {

// `before` is the search of `position`, and `owners_after` the ownership after the played move.
// A move that is no mistake, or whose cause the searches do not show, is of Kind::kOther.
Kind kind_of(const go::Position& position, const PositionReview& before, const PlayedMove& played,
             std::span<const float> owners_after, bool has_score);

// As reports list them.
inline constexpr std::array<Kind, kKinds> kKindsInOrder{
    Kind::kGroupLeftToDie, Kind::kMissedCapture, Kind::kSlow, Kind::kNeedlessReply, Kind::kOther};

// "A group left to die".
std::string_view kind_name(Kind kind);

}  // namespace kiai::review
