#include "library/store/search.h"

#include <algorithm>

#include "base/text/text.h"

namespace kiai::library {
namespace {

// A game of which only the month or the year is known fits if any day of that does.
bool fits_days(const std::string& day, const GameQuery& query) {
  if (query.first_day.empty() && query.last_day.empty()) return true;
  return !day.empty() && day >= query.first_day.substr(0, day.size()) &&
         (query.last_day.empty() || day.substr(0, query.last_day.size()) <= query.last_day);
}

bool fits_result(const GameSummary& game, GameQuery::Result wanted,
                 std::span<const std::string_view> words) {
  using Result = GameQuery::Result;
  if (wanted == Result::kAny) return true;
  const go::Color winner = game.winner().value_or(go::Color::kEmpty);
  if (winner == go::Color::kEmpty) return wanted == Result::kOther;
  const int winning_side = winner == go::Color::kBlack ? 0 : 1;
  if (wanted != Result::kWon && wanted != Result::kLost) {
    return wanted == (winning_side == 0 ? Result::kBlackWon : Result::kWhiteWon);
  }
  const std::string name =
      to_lower(game.sides[wanted == Result::kWon ? winning_side : 1 - winning_side].name);
  return !words.empty() && name.find(words.front()) != std::string::npos;
}

}  // namespace

std::vector<const ListedGame*> search_games(GameList games, const GameQuery& query) {
  const std::string lower = to_lower(query.words);
  const std::vector<std::string_view> words = split_words(lower);
  std::vector<const ListedGame*> found;
  for (const ListedGame* game : games) {
    const GameSummary& summary = game->summary;
    const std::string text =
        to_lower(summary.sides[0].name + '\n' + summary.sides[1].name + '\n' + summary.event);
    const auto is_in_text = [&](std::string_view word) {
      return text.find(word) != std::string::npos;
    };
    if (std::ranges::all_of(words, is_in_text) && fits_days(summary.day, query) &&
        fits_result(summary, query.result, words)) {
      found.push_back(game);
    }
  }
  std::ranges::sort(found, [](const ListedGame* a, const ListedGame* b) { return is_older(b, a); });
  return found;
}

}  // namespace kiai::library
