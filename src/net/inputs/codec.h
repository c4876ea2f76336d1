// What a family of nets takes and gives: positions become input rows, and output rows become
// predictions. A codec is immutable, and any thread may use it. Everything is from the view of the
// player to move.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "go/rules/position.h"
#include "net/graph/graph.h"
#include "net/inputs/human_profile.h"

namespace kiai::net {

// One position's inputs: for each point a word whose bit i is plane i, then the global inputs.
struct NetInput {
  std::span<std::uint32_t> points;
  std::span<float> globals;
};

// What a net is told beside the position. A net ignores what it has no input for.
struct NetHints {
  float playout_advantage = 0;  // Doublings of the search that the mover has over the opponent.
  int history_limit = 8;        // Moves further back are hidden.
  // Whether to hide that a pass would end the game: always, or where the mover would lose by it.
  bool hide_ending_pass = false;
  bool hide_losing_pass = false;
  std::optional<float> assumed_komi;  // For a net with a fixed komi: another to play as if.
  std::optional<HumanProfile> profile;

  bool operator==(const NetHints&) const = default;
};

// What is needed of a position to read its output row.
struct Framing {
  const go::Geometry* geometry = nullptr;
  std::uint8_t symmetry = 0;
  go::Color to_move = go::Color::kBlack;
  bool may_have_no_result = false;

  static Framing of(const go::Position& position, int symmetry);
};

// Scores are 0 from a net without them.
struct Prediction {
  static constexpr float kAbsent = -1;

  float win = 0;
  float loss = 0;
  float no_result = 0;     // Or a draw.
  float score = 0;         // The final score's mean,
  float score_square = 0;  // and its mean square.
  float lead = 0;          // The change of komi that would make the game even.
  float variance_time = kAbsent;
  float value_error = kAbsent;  // How far a short search is expected to move the value,
  float score_error = kAbsent;  // and the score.
  float sharpness = kAbsent;    // SAI's beta: the win rate is sigmoid(sharpness * lead).

  float value() const { return win - loss; }
};

struct NetTraits {
  enum class Family : std::uint8_t { kKiai, kLeelaZero, kKataGo, kSai };

  Family family = Family::kKiai;
  int planes = 0;  // Its inputs: for each point, and for the whole position.
  int globals = 0;
  bool has_score = false;
  bool has_ownership = false;
  // It needs no guard against ladders, and no count to value the last pass. Its users expect none.
  bool plays_unaided = false;
  bool reads_rules = false;  // Otherwise it was trained to play by area, with every stone alive.
  bool takes_profile = false;
  bool takes_assumed_komi = false;
  std::optional<go::BoardSize> only_size;
  std::optional<float> only_komi;
};

class Codec {
 public:
  virtual ~Codec() = default;

  // Stored in net files; make_codec(name()) gives an equal codec.
  virtual std::string name() const = 0;
  virtual NetTraits traits() const = 0;
  // Whether `graph` has these inputs and outputs.
  virtual bool fits(const Graph& graph) const = 0;

  // `legal` is position.legal_moves(), and `symmetry` is below the geometry's count.
  virtual void encode(const go::Position& position, std::span<const go::Move> legal, int symmetry,
                      const NetHints& hints, NetInput input) const = 0;

  virtual Prediction prediction(std::span<const float> row, Framing framing) const = 0;
  // One logit for each of `moves`. `optimism` blends in the optimistic policy, if there is one.
  virtual void policy_logits(std::span<const float> row, Framing framing, float optimism,
                             std::span<const go::Move> moves, std::span<float> logits) const = 0;
  // By point, from -1 to 1. All zero from a net without it.
  virtual void ownership(std::span<const float> row, Framing framing,
                         std::span<float> by_point) const = 0;
};

// The inverse of Codec::name(). Throws at any other text.
std::shared_ptr<const Codec> make_codec(std::string_view name);

// Whether `graph` has this many planes and this shape, with its spatial outputs first.
bool has_io(const Graph& graph, int planes, IoShape io);

// A triangle wave of the mover's komi, zero where a draw is likely or just missed. Without seki an
// area score has the parity of the board, so komi matters in steps of two.
float komi_parity(float komi, int area);

}  // namespace kiai::net
