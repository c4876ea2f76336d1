// A self-play game as it is stored: moves and search results rather than planes, so that it is
// small and any encoder can reread it. With the chunk's settings it holds what an audit needs to
// repeat a search.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/io/bytes.h"
#include "base/io/sha256.h"
#include "data/games/labels.h"
#include "go/rules/position.h"

namespace kiai::data {

struct GameRecord {
  // Probabilities are stored as 255 sqrt(p), which spends the precision on the small ones.
  struct PolicyEntry {
    go::Move move;
    std::uint8_t root_probability;

    bool operator==(const PolicyEntry&) const = default;
  };

  // Values are the mover's, times kValueScale.
  struct Turn {
    go::Move move;
    std::uint16_t visits;
    std::int16_t value;      // The search's.
    std::int16_t raw_value;  // The net's.
    std::uint16_t policy_size;
    std::uint16_t rows = 0;  // Training rows that it makes. It needs a policy for any.

    bool operator==(const Turn&) const = default;
  };

  struct NetUse {
    std::uint16_t first_turn;
    Digest net;

    bool operator==(const NetUse&) const = default;
  };

  // The plain layout has no labels or scores, and no rules but ko, suicide and komi.
  static constexpr int kPlainVersion = 2;
  static constexpr int kVersion = 3;
  static constexpr int kMostRowsATurn = 16;
  static constexpr float kValueScale = 32767;
  static constexpr float kScoreScale = 16;

  go::BoardSize size;
  go::Rules rules;
  std::uint64_t seed = 0;
  std::vector<go::Point> handicap;  // Black's stones at the start. With any, White moves first.
  float black_lead = 0;
  // Otherwise only the sign of `black_lead` holds, and the last position shows no ownership.
  bool is_counted = true;
  bool has_values = true;     // Otherwise the turns' values mean nothing, as in a game of people.
  bool has_last_move = true;  // Otherwise the last turn's move is not known, and reads as a pass.
  std::vector<NetUse> nets;
  std::vector<Turn> turns;
  std::vector<PolicyEntry> policies;  // Of all turns, one after another.
  // Empty, or one for each of `policies`: kept so that an imported game exports without loss.
  std::vector<float> exact_probabilities;
  bool is_counted_by_rules = false;  // By go::final_area, and not with every stone alive.
  std::optional<Labels> labels;      // With them, the policies are the teacher's too.
  // Empty, or the score that each turn's search expected for the mover, times kScoreScale.
  std::vector<std::int16_t> scores;

  void add_turn(go::Move move, int visits, float value, float raw_value);
  // The last turn's. Earlier turns that have none get 0.
  void add_score(float score);
  // Adds to the last turn's policy, unless the probability is negligible, and makes it one row.
  void add_policy_entry(go::Move move, float probability) {
    add_policy_entry(turns.back(), move, probability);
  }
  // The same for one of `turns` after which none has a policy yet. It keeps any more rows.
  void add_policy_entry(Turn& turn, go::Move move, float probability);
  // Keeps any probability, and all of its digits. A game uses only this way or the other.
  void add_exact_policy_entry(go::Move move, float probability);

  int row_count() const;
  // How far it fills a round. A game that ends within its opening must not stall one for ever.
  int round_share() const { return std::max(row_count(), 1); }
  go::Position start() const;
  // The oldest layout that holds it.
  int least_version() const;

  bool operator==(const GameRecord&) const = default;
};

// False for a purged game, which keeps its place in its chunk but has no moves.
inline bool is_played(const GameRecord& game) { return !game.turns.empty(); }

// The four bytes for the rules that are not plain. The second throws unless they are consistent.
void append_scoring_rules(std::string& out, const go::Rules& rules);
void read_scoring_rules(ByteReader& reader, go::Rules& rules);

// Throws if that layout cannot hold the game. None holds a handicap bonus.
void append_record(std::string& out, const GameRecord& record,
                   int version = GameRecord::kPlainVersion);

// Throws unless the bytes describe a consistent record whose moves are on its board.
GameRecord read_record(ByteReader& reader, int version = GameRecord::kPlainVersion);

}  // namespace kiai::data
