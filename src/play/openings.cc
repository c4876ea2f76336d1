#include "play/openings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/random.h"
#include "base/text/text.h"
#include "go/notation.h"
#include "go/records/sgf/reader.h"

namespace kiai::play {
namespace {

go::Game read_first_moves(std::string_view sgf, go::BoardSize size, const go::Rules& rules,
                          int moves) {
  if (moves > 0) return go::read_sgf(sgf, rules, moves + 1);
  // An opening from a book is even only at its full length, so it is not cut.
  const int longest = longest_opening(size);
  go::Game game = go::read_sgf(sgf, rules, longest + 2);
  if (std::ssize(game.steps()) <= longest) return game;
  return go::read_sgf(sgf, rules, usual_opening(size) + 1);
}

Opening opening_of(const go::Game& game, go::BoardSize size, const go::Rules& rules) {
  if (game.position().size() != size) {
    throw Error(fmt::format("it is for {}, and the match is on {}",
                            go::format_board_size(game.position().size()),
                            go::format_board_size(size)));
  }
  Opening opening;
  go::Position position(size, rules);
  for (const go::Game::Step& step : game.steps()) {
    const auto* played = std::get_if<go::Game::Play>(&step);
    if (played == nullptr) throw Error("it has set-up stones, and an opening has only moves");
    if (played->color != position.to_move() || !position.is_legal(played->move)) {
      throw Error(fmt::format("move {} is illegal or out of turn", opening.size() + 1));
    }
    position.play(opening.emplace_back(played->move));
  }
  if (position.is_over()) throw Error("it ends the game");
  return opening;
}

}  // namespace

std::uint64_t key_under_symmetry(const go::Board& board) {
  std::uint64_t lowest = UINT64_MAX;
  for (int symmetry = 0; symmetry < board.geometry().symmetry_count(); ++symmetry) {
    std::uint64_t key = 0;
    for (go::Point point = 0; point < board.area(); ++point) {
      key ^= derive_seed(static_cast<int>(board.at(point)),
                         board.geometry().symmetry(symmetry)[point]);
    }
    lowest = std::min(lowest, key);
  }
  return lowest;
}

std::vector<Opening> read_openings(const Path& folder, go::BoardSize size, const go::Rules& rules,
                                   int moves, std::uint64_t seed, OtherSizes other_sizes) {
  std::vector<Path> files;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (!is_hidden && to_lower(entry.path().extension().string()) == ".sgf") files.push_back(entry);
  }
  if (files.empty())
    throw Error(fmt::format("{} is no readable folder with .sgf files", folder.string()));
  std::ranges::sort(files);

  std::vector<Opening> openings;
  for (const Path& file : files) {
    const std::string text = read_file(file, go::kMaxSgfBytes);
    try {
      const go::Game game = read_first_moves(text, size, rules, moves);
      if (other_sizes == OtherSizes::kSkip && game.position().size() != size) continue;
      openings.push_back(opening_of(game, size, rules));
    } catch (const Error& error) {
      throw Error(
          fmt::format("{} is no opening: {}; correct or remove it", file.string(), error.what()));
    }
  }
  if (openings.empty()) {
    throw Error(
        fmt::format("{0} holds no opening for {1}; add some with `kiai book {0} --size {1}`",
                    folder.string(), go::format_board_size(size)));
  }
  Random(seed).shuffle(std::span(openings));
  return openings;
}

}  // namespace kiai::play
