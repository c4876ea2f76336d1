#include "data/games/game_record.h"

#include <algorithm>
#include <cmath>

namespace kiai::data {
namespace {

// Below the uniform policy of the largest board, so that no target is ever empty.
constexpr float kSmallestProbability = 1.0F / 1000;

std::int16_t quantize(float value) {
  return static_cast<std::int16_t>(
      std::lrint(std::clamp(value, -1.0F, 1.0F) * GameRecord::kValueScale));
}

void append_policy_entry(GameRecord& record, GameRecord::Turn& turn, go::Move move,
                         float probability) {
  record.policies.push_back(
      {move, static_cast<std::uint8_t>(std::lrint(255 * std::sqrt(probability)))});
  ++turn.policy_size;
  turn.rows = std::max<std::uint16_t>(turn.rows, 1);
}

void require(bool holds) {
  if (!holds) throw Error("a game in it is malformed");
}

constexpr int kHasLabels = 1;
constexpr int kHasScores = 2;

// What follows the plain layout since version 3.
void append_rules_and_labels(std::string& out, const GameRecord& record) {
  append_scoring_rules(out, record.rules);
  append_bytes(out, static_cast<std::uint8_t>(record.is_counted_by_rules));
  append_bytes(out, static_cast<std::uint8_t>((record.labels ? kHasLabels : 0) |
                                              (record.scores.empty() ? 0 : kHasScores)));
  if (record.labels) append_labels(out, *record.labels);
  out += bytes_of<std::int16_t>(record.scores);
}

void read_rules_and_labels(ByteReader& reader, GameRecord& record) {
  read_scoring_rules(reader, record.rules);
  record.is_counted_by_rules = reader.read<std::uint8_t>() != 0;
  const int parts = reader.read<std::uint8_t>();
  require(parts <= (kHasLabels | kHasScores));
  if ((parts & kHasLabels) != 0) {
    const auto labelled = std::ranges::count_if(
        record.turns, [](const GameRecord::Turn& turn) { return turn.policy_size > 0; });
    record.labels = read_labels(reader, labelled, record.size.area());
  }
  record.scores.resize((parts & kHasScores) != 0 ? record.turns.size() : 0);
  for (std::int16_t& score : record.scores) score = reader.read<std::int16_t>();
}

}  // namespace

void GameRecord::add_turn(go::Move move, int visits, float value, float raw_value) {
  turns.push_back(
      {move, static_cast<std::uint16_t>(visits), quantize(value), quantize(raw_value), 0});
}

void GameRecord::add_score(float score) {
  scores.resize(turns.size());
  scores.back() = quantize(score * kScoreScale / kValueScale);
}

void GameRecord::add_policy_entry(Turn& turn, go::Move move, float probability) {
  if (probability >= kSmallestProbability) append_policy_entry(*this, turn, move, probability);
}

void GameRecord::add_exact_policy_entry(go::Move move, float probability) {
  append_policy_entry(*this, turns.back(), move, probability);
  exact_probabilities.push_back(probability);
}

int GameRecord::row_count() const {
  int rows = 0;
  for (const Turn& turn : turns) rows += turn.rows;
  return rows;
}

go::Position GameRecord::start() const {
  go::Board board(size);
  for (const go::Point point : handicap) {
    if (board.at(point) == go::Color::kEmpty) board.place(point, go::Color::kBlack);
  }
  return {board, rules, handicap.empty() ? go::Color::kBlack : go::Color::kWhite};
}

int GameRecord::least_version() const {
  return rules.is_plain() && !is_counted_by_rules && !labels && scores.empty() ? kPlainVersion
                                                                               : kVersion;
}

void append_scoring_rules(std::string& out, const go::Rules& rules) {
  append_bytes(out, rules.scoring);
  append_bytes(out, rules.tax);
  append_bytes(out, static_cast<std::uint8_t>(rules.button));
  append_bytes(out, static_cast<std::uint8_t>(rules.friendly_pass));
}

void read_scoring_rules(ByteReader& reader, go::Rules& rules) {
  rules.scoring = reader.read<go::Scoring>();
  rules.tax = reader.read<go::Tax>();
  rules.button = reader.read<std::uint8_t>() != 0;
  rules.friendly_pass = reader.read<std::uint8_t>() != 0;
  require(rules.scoring <= go::Scoring::kTerritory && rules.tax <= go::Tax::kAll &&
          (!rules.button || rules.scoring == go::Scoring::kArea));
}

// Field by field, so that like bytes lie together and compress well.
void append_record(std::string& out, const GameRecord& record, int version) {
  if (version < record.least_version() || record.rules.handicap_bonus != go::HandicapBonus::kNone) {
    throw Error("this format cannot hold the game's rules or labels");
  }
  append_bytes(out, static_cast<std::uint8_t>(record.size.width));
  append_bytes(out, static_cast<std::uint8_t>(record.size.height));
  append_bytes(out, record.rules.ko);
  append_bytes(out, static_cast<std::uint8_t>(record.rules.suicide));
  append_bytes(out, record.rules.komi);
  append_bytes(out, record.seed);
  append_bytes(out, record.black_lead);
  append_bytes(out, static_cast<std::uint8_t>(record.is_counted));
  append_bytes(out, static_cast<std::uint8_t>(record.has_values));
  append_bytes(out, static_cast<std::uint8_t>(record.has_last_move));
  append_bytes(out, static_cast<std::uint8_t>(!record.exact_probabilities.empty()));
  append_bytes(out, static_cast<std::uint16_t>(record.handicap.size()));
  out += bytes_of<go::Point>(record.handicap);
  append_bytes(out, static_cast<std::uint16_t>(record.nets.size()));
  append_bytes(out, static_cast<std::uint16_t>(record.turns.size()));
  static_assert(sizeof(GameRecord::NetUse) == 34 && sizeof(GameRecord::Turn) == 12);
  out += bytes_of<GameRecord::NetUse>(record.nets);
  out += bytes_of<GameRecord::Turn>(record.turns);

  const std::size_t count = record.policies.size();
  out.resize(out.size() + 3 * count);
  char* columns = out.data() + out.size() - 3 * count;
  for (std::size_t i = 0; i < count; ++i) {
    columns[i] = static_cast<char>(record.policies[i].move & 0xff);
    columns[count + i] = static_cast<char>(record.policies[i].move >> 8);
    columns[2 * count + i] = static_cast<char>(record.policies[i].root_probability);
  }
  out += bytes_of<float>(record.exact_probabilities);
  if (version > GameRecord::kPlainVersion) append_rules_and_labels(out, record);
}

GameRecord read_record(ByteReader& reader, int version) {
  GameRecord record;
  record.size.width = reader.read<std::uint8_t>();
  record.size.height = reader.read<std::uint8_t>();
  record.rules.ko = reader.read<go::KoRule>();
  record.rules.suicide = reader.read<std::uint8_t>() != 0;
  record.rules.komi = reader.read<float>();
  record.seed = reader.read<std::uint64_t>();
  record.black_lead = reader.read<float>();
  require(record.size.is_valid() && record.rules.ko <= go::KoRule::kSituational &&
          std::isfinite(record.rules.komi) && std::isfinite(record.black_lead));
  const auto is_on_board = [&](go::Move move) {
    return move < record.size.area() || move == go::kPass;
  };
  record.is_counted = reader.read<std::uint8_t>() != 0;
  record.has_values = reader.read<std::uint8_t>() != 0;
  record.has_last_move = reader.read<std::uint8_t>() != 0;
  const bool is_exact = reader.read<std::uint8_t>() != 0;
  record.handicap.resize(reader.read<std::uint16_t>());
  for (go::Point& point : record.handicap) {
    point = reader.read<go::Point>();
    require(point < record.size.area());
  }

  record.nets.resize(reader.read<std::uint16_t>());
  record.turns.resize(reader.read<std::uint16_t>());
  for (GameRecord::NetUse& use : record.nets) use = reader.read<GameRecord::NetUse>();
  std::size_t count = 0;
  for (GameRecord::Turn& turn : record.turns) {
    turn = {reader.read<go::Move>(),      reader.read<std::uint16_t>(),
            reader.read<std::int16_t>(),  reader.read<std::int16_t>(),
            reader.read<std::uint16_t>(), reader.read<std::uint16_t>()};
    const int most_rows = turn.policy_size > 0 ? GameRecord::kMostRowsATurn : 0;
    require(is_on_board(turn.move) && turn.rows <= most_rows);
    count += turn.policy_size;
  }

  const std::string_view columns = reader.take(3 * count);
  const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(columns[at]); };
  record.policies.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    record.policies[i] = {static_cast<go::Move>(byte(i) | byte(count + i) << 8),
                          byte(2 * count + i)};
    require(is_on_board(record.policies[i].move));
  }
  record.exact_probabilities.resize(is_exact ? count : 0);
  for (float& probability : record.exact_probabilities) {
    probability = reader.read<float>();
    require(probability >= 0 && probability <= 1);
  }
  if (version > GameRecord::kPlainVersion) read_rules_and_labels(reader, record);
  return record;
}

}  // namespace kiai::data
