// How a review puts things, the same in the terminal, the SGF and the report.
#pragma once

#include <span>
#include <string>

#include "base/text/utf8.h"
#include "review/review.h"

namespace kiai::review {

// "Black" or "White".
std::string_view side_name(go::Color color);
// "Cho Chikun (9p)", or the side's name if the record has none.
std::string player_name(const go::SgfTree& record, go::Color color);
// "Cho Chikun (9p) as Black", or only the side's name.
std::string player_words(const go::SgfTree& record, go::Color color);
// The same for both, with "vs" between them.
std::string players_words(const go::SgfTree& record);
// "Japanese rules with komi 6.5 (a guess)".
std::string rules_words(const go::GameFile& record);

// "B+2.5".
std::string lead_words(float black_lead);
// "Black 62%, B+2.5".
std::string outlook_words(const Review& review, const PositionReview& position);
// "4.5 points and 12% win rate".
std::string loss_words(const Review& review, const Verdict& verdict);
// "Q10 R10 Q11".
std::string line_words(std::span<const go::Move> line, go::BoardSize size);
// "Also missed at moves 57, 59.", or nothing.
std::string repeat_words(const Verdict& verdict);
// "Move 55, Black D4: blunder, loses 9.1 points and 40% win rate. Better: Q10 R10 Q11."
std::string mistake_words(const Review& review, const Verdict& verdict);

}  // namespace kiai::review
