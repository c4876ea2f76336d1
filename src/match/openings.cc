#include "match/openings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/random.h"
#include "base/text/text.h"
#include "go/notation.h"
#include "go/records/sgf/reader.h"

namespace kiai::match {
namespace {

// A sharp policy has few short openings, so after this many failures they get a move longer.
constexpr int kTriesPerLength = 16;
constexpr int kMaxOpeningTries = 512;

go::Game read_first_moves(std::string_view sgf, const MatchConfig& config, int moves) {
  if (moves > 0) return go::read_sgf(sgf, config.rules, moves + 1);
  // A book's openings are even only at their own lengths.
  const int longest = longest_opening(config.size);
  go::Game game = go::read_sgf(sgf, config.rules, longest + 2);
  if (std::ssize(game.steps()) <= longest) return game;
  return go::read_sgf(sgf, config.rules, usual_opening(config.size) + 1);
}

Opening opening_of(const go::Game& game, const MatchConfig& config) {
  if (game.position().size() != config.size) {
    throw Error(fmt::format("it is for {}, and the match is on {}",
                            go::format_board_size(game.position().size()),
                            go::format_board_size(config.size)));
  }
  Opening opening;
  go::Position position(config.size, config.rules);
  for (const go::Game::Step& step : game.steps()) {
    const auto* play = std::get_if<go::Game::Play>(&step);
    if (play == nullptr) throw Error("it has set-up stones, and an opening has only moves");
    if (play->color != position.to_move() || !position.is_legal(play->move)) {
      throw Error(fmt::format("move {} is illegal or out of turn", opening.size() + 1));
    }
    position.play(opening.emplace_back(play->move));
  }
  if (position.is_over()) throw Error("it ends the game");
  return opening;
}

// Never a pass, unless nothing else has any weight.
go::Move draw_policy_move(std::vector<float> policy, Random& random) {
  policy.pop_back();
  for (float& share : policy) share = std::max(share, 0.0F);
  return std::ranges::max(policy) > 0 ? static_cast<go::Move>(random.weighted(policy)) : go::kPass;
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

std::vector<Opening> read_openings(const Path& folder, const MatchConfig& config, int moves,
                                   OtherSizes other_sizes) {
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
      const go::Game game = read_first_moves(text, config, moves);
      if (other_sizes == OtherSizes::kSkip && game.position().size() != config.size) continue;
      openings.push_back(opening_of(game, config));
    } catch (const Error& error) {
      throw Error(
          fmt::format("{} is no opening: {}; correct or remove it", file.string(), error.what()));
    }
  }
  if (openings.empty()) {
    throw Error(
        fmt::format("{0} holds no opening for {1}; add some with `kiai book {0} --size {1}`",
                    folder.string(), go::format_board_size(config.size)));
  }
  Random(config.seed).shuffle(std::span(openings));
  return openings;
}

SampledOpenings::SampledOpenings(backend::Model model, const MatchConfig& config, int moves,
                                 float margin)
    : model_(std::move(model)),
      empty_(config.size, config.rules),
      seed_(~config.seed),
      moves_(moves),
      margin_(margin) {}

Opening SampledOpenings::at(int index) {
  const std::scoped_lock lock(mutex_);
  while (std::ssize(found_) <= index) found_.push_back(find_next());
  return found_[index];
}

Opening SampledOpenings::find_next() {
  Random random(derive_seed(seed_, found_.size()));
  const auto evaluate = [&](const go::Position& position) {
    return backend::evaluate_raw(model_, position, {.symmetry = random.below(8)});
  };
  for (int tries = 0; tries < kMaxOpeningTries; ++tries) {
    Opening opening(moves_ + std::min(tries / kTriesPerLength, empty_.size().area() / 4));
    go::Position position = empty_;
    for (go::Move& move : opening)
      position.play(move = draw_policy_move(evaluate(position).policy, random));
    if (!seen_.insert(key_under_symmetry(position.board())).second) continue;
    if (std::fabs(evaluate(position).prediction.value()) <= 2 * margin_) return opening;
  }
  throw Error(
      fmt::format("the net finds only {} even openings; give a fairer komi, a wider "
                  "--opening-margin or fewer games",
                  found_.size()));
}

}  // namespace kiai::match
