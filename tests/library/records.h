// Records for the library's tests.
#pragma once

#include <gmock/gmock.h>

#include "go/notation.h"
#include "library/game/edits.h"

namespace kiai::library {

inline SavedGame saved(std::string_view sgf) {
  return SavedGame(go::read_game(go::RecordFile(sgf), 0));
}

template <class Change>
SavedGame edited(const SavedGame& game, Change change) {
  Edit edit(game);
  change(edit);
  return saved(edit.tree().to_sgf());
}

// As if a review had found that each move loses so many points. The better move is always another.
inline SavedGame reviewed(std::string_view sgf, const std::vector<float>& losses,
                          review::Kind kind = review::Kind::kSlow) {
  const SavedGame game = saved(sgf);
  return edited(game, [&](Edit& edit) {
    start_analysis({"identity", "net", true}, edit.tree());
    for (int node = 0; node < std::ssize(losses); ++node) {
      const auto better = static_cast<go::Move>(game.size().area() - 1 - node);
      const go::Game::Play play = *game[node + 1].play;
      review::PositionReview found{.visits = 9, .candidates = {{.move = better, .line = {better}}}};
      found.played = {{play.move,
                       {0.5F, static_cast<float>(-go::sign_of(play.color)) * losses[node]},
                       {better},
                       kind}};
      store_analysis(game, node, found, edit.tree());
    }
    mark_as_reviewed(game, edit.tree());
  });
}

}  // namespace kiai::library
