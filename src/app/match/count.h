#pragma once

#include "app/json.h"

namespace kiai::app {

// The stones among `points`.
go::PointSet stones_among(std::span<const go::Point> points, const go::Board& board);

// The result as SGF has it, the owner of each point, and what each player's score is made of.
Json count_json(const go::Position& position, const go::PointSet& dead);

}  // namespace kiai::app
