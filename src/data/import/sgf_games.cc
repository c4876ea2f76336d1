#include "data/import/sgf_games.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text/text.h"
#include "go/counting/counting.h"
#include "go/counting/scoring.h"
#include "go/notation.h"
#include "go/records/record_file.h"
#include "go/records/sgf/komi.h"
#include "go/records/sgf/replay.h"
#include "go/records/sgf/writer.h"
#include "go/tactics/life.h"

namespace kiai::data {
namespace {

struct SgfResult {
  float black_lead = 0;
  bool has_margin = true;
};

SgfResult read_sgf_result(const go::SgfMainLine& line) {
  const go::SgfProperty* found = line.find("RE");
  if (found == nullptr) throw Error("it has no result; add one, such as RE[B+R]");
  std::string result = to_lower(found->value);
  std::ranges::replace(result, ',', '.');
  if (result == "0" || result == "draw" || result == "jigo") return {};

  const std::size_t plus = std::min(result.find('+'), result.size());
  const std::optional<go::Color> winner =
      go::parse_color(trim(std::string_view(result).substr(0, plus)));
  const std::string stated = fmt::format("its result, {},", found->quoted());
  if (!winner) throw Error(stated + " names no winner as B+ or W+ do");
  const std::string_view how =
      trim(std::string_view(result).substr(std::min(plus + 1, result.size())));
  if (how.starts_with('t') || how.starts_with('f')) {
    throw Error(stated + " is a loss on time or by forfeit, which says nothing about the board");
  }
  const float margin = parse_number<float>(how).value_or(0);
  return {static_cast<float>(go::sign_of(*winner)) * (margin > 0 ? margin : 1), margin > 0};
}

// Stored games are counted by plain area, so what White gets for a handicap goes into the komi.
go::Rules as_plain_area(const go::Rules& rules, int handicap) {
  int bonus = 0;
  if (handicap >= 2 && rules.handicap_bonus == go::HandicapBonus::kN) {
    bonus = handicap;
  } else if (handicap >= 2 && (rules.handicap_bonus == go::HandicapBonus::kNMinusOne ||
                               rules.scoring == go::Scoring::kTerritory)) {
    bonus = handicap - 1;
  }
  return {rules.ko, rules.suicide, rules.komi + static_cast<float>(bonus)};
}

// Takes the set-up off the front of `steps`.
std::vector<go::Point> take_handicap(std::span<const go::Game::Step>& steps) {
  std::vector<go::Point> handicap;
  for (; !steps.empty() && std::holds_alternative<go::Game::SetUp>(steps[0]);
       steps = steps.subspan(1)) {
    for (const go::Game::Stone& stone : std::get<go::Game::SetUp>(steps[0]).stones) {
      if (stone.color != go::Color::kBlack) throw Error("it sets up more than Black's handicap");
      handicap.push_back(stone.point);
    }
  }
  return handicap;
}

// Returns the last position.
go::Position add_sgf_moves(GameRecord& record, std::span<const go::Game::Step> steps) {
  go::Position position = record.start();
  int number = 0;
  for (const go::Game::Step& step : steps) {
    const auto* play = std::get_if<go::Game::Play>(&step);
    if (play == nullptr && std::get<go::Game::SetUp>(step).stones.empty()) continue;
    if (play == nullptr) throw Error("it sets up stones in mid-game");
    ++number;
    // Many records leave passes out. One that is put back is not trained on.
    if (play->color != position.to_move()) {
      position.play(go::kPass);
      record.add_turn(go::kPass, 0, 0, 0);
    }
    if (!position.is_legal(play->move)) {
      throw Error(
          fmt::format("move {} breaks the ko or suicide rule; check RU, or without it --ko "
                      "and --suicide",
                      number));
    }
    position.play(play->move);
    record.add_turn(play->move, 0, 0, 0);
    record.add_policy_entry(play->move, 1);
  }
  return position;
}

// Adds to the notes of `source`.
GameRecord record_of_sgf(go::Record& source, const AssumedRules& assumed) {
  const go::SgfMainLine line(source.tree);
  const go::SgfKomi komi = go::read_sgf_komi(line);
  go::Rules rules = line.rules().value_or(assumed.rules);
  rules.komi = komi.points.value_or(assumed.rules.komi);
  const go::Game game = go::replay_sgf(line, rules);
  const SgfResult result = read_sgf_result(line);
  if (!komi.points && !assumed.has_komi) {
    throw Error(fmt::format("{}; give --komi for such games",
                            komi.doubt.empty() ? "it states no komi" : komi.doubt));
  }
  if (komi.points && !komi.doubt.empty())
    source.notes.push_back(go::guessed_komi_note(rules.komi, komi));

  std::span<const go::Game::Step> steps = game.steps();
  GameRecord record{.size = game.position().size(),
                    .handicap = take_handicap(steps),
                    .black_lead = result.black_lead,
                    .has_values = false};
  record.rules = as_plain_area(rules, static_cast<int>(record.handicap.size()));
  const go::Position end = add_sgf_moves(record, steps);
  if (record.turns.empty()) throw Error("it has no moves");
  // People leave dead stones on the board, and then the last position does not show the owners.
  record.is_counted = result.has_margin && rules.scoring == go::Scoring::kArea &&
                      go::black_lead(go::final_ownership(end), record.rules) == result.black_lead;
  return record;
}

}  // namespace

void read_sgf_games(std::string_view bytes, const AssumedRules& assumed, const GameSink& sink) {
  const go::RecordFile file(bytes, assumed.encoding);
  for (int index = 0; index < file.game_count(); ++index) {
    go::Record source;
    GameRecord record;
    try {
      source = file.read(index, go::Variations::kSkip);
      record = record_of_sgf(source, assumed);
    } catch (const Error& error) {
      sink.skip(error.what());
      continue;
    }
    sink.take(std::move(record));
    if (sink.note) std::ranges::for_each(source.notes, sink.note);
  }
}

std::string result_of_game(const GameRecord& record) {
  if (record.is_counted) return go::format_result(record.black_lead);
  if (record.black_lead != 0) return record.black_lead > 0 ? "B+" : "W+";
  // Only an imported draw is neither counted nor won, and has not ended in a cycle.
  return record.is_counted_by_rules ? go::kNoResult : go::format_result(0);
}

std::string write_sgf_game(const GameRecord& record) {
  go::Game game(record.size, record.rules);
  std::vector<go::Game::Stone> stones;
  stones.reserve(record.handicap.size());
  for (const go::Point point : record.handicap) stones.push_back({go::Color::kBlack, point});
  if (!stones.empty()) game.set_up(stones, go::Color::kWhite);
  for (const GameRecord::Turn& turn : record.turns) {
    // SGF has no way to write the encore.
    if (record.rules.scoring == go::Scoring::kTerritory && game.position().is_over()) break;
    game.play(game.position().to_move(), turn.move);
  }
  if (!record.has_last_move) game.undo();
  return go::write_sgf(game, {.result = result_of_game(record)});
}

}  // namespace kiai::data
