// What a net is trained to predict. One table, in targets.cc, gives each target its head, its
// writer, its loss and its weight. The rows' layout, the net's outputs, the options, the sum of
// losses and the logs all follow from it. Everything is from the view of the player to move.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "data/games/game_record.h"
#include "net/model/architecture.h"

namespace kiai {
class Options;
}

namespace kiai::data {

// A loss fixes what a row stores of its target, and how many outputs the head has. A grid is a
// byte for each point and one for the pass; it is turned along with the board.
namespace loss {

// Over all moves. The target is a grid whose bytes, raised to `power`, are the moves' shares.
struct MoveCrossEntropy {
  float power = 1;
};

// The sum over `count` distributions of `classes` shares each, which are scalars.
struct CrossEntropy {
  int classes = 2;
  int count = 1;
};

// Binary, and averaged over the points. The target is a grid in which the byte `full` means 1.
struct PointCrossEntropy {
  int full = 1;
};

// Of output * scale against one scalar: half the squared error up to `delta`, and linear beyond.
struct Huber {
  float scale = 1;
  float delta = 1;
};

// The squared error of tanh(output) against one scalar.
struct SquaredTanh {};

// Of scale * softplus(output) against how far the net misses another target: the value or a score.
// It stores nothing, so its target has no writer.
struct ErrorOf {
  std::string_view target;
  float scale = 1;
};

}  // namespace loss

using Loss = std::variant<loss::MoveCrossEntropy, loss::CrossEntropy, loss::PointCrossEntropy,
                          loss::Huber, loss::SquaredTanh, loss::ErrorOf>;

// A finished game, with what several targets need of it.
class ReplayedGame {
 public:
  using Policy = std::span<const GameRecord::PolicyEntry>;
  // For each horizon, a mean of the coming search values that ends in the result.
  using Returns = std::array<float, 4>;

  // `record` outlives it, and its moves lead to `end`.
  ReplayedGame(const GameRecord& record, const go::Position& end);

  const GameRecord& record() const { return record_; }
  // 1 if Black moves at that turn, and -1 if White does.
  int sign(int turn) const { return (turn % 2 == 0) == record_.handicap.empty() ? 1 : -1; }
  // Empty if the turn was not recorded, or lies after the end.
  Policy policy(int turn) const {
    return turn < std::ssize(policies_) ? policies_[turn] : Policy();
  }
  const Returns& returns(int turn) const { return returns_[turn]; }
  // What a teacher said at a turn that has a policy. Null or empty if there is no such label.
  const Labels::Chances* taught_chances(int turn) const;
  const Labels::Points* taught_points(int turn) const;
  std::span<const std::uint8_t> taught_ownership(int turn) const;
  // Empty unless the game was counted.
  const std::optional<go::Ownership>& final_ownership() const { return final_ownership_; }
  // Before that turn's move, and valid until the next call. Rising turns cost one replay in all.
  const go::Position& position(int turn) const;

 private:
  const GameRecord& record_;
  std::vector<Policy> policies_;
  std::vector<int> label_numbers_;  // By turn.
  std::vector<Returns> returns_;
  std::optional<go::Ownership> final_ownership_;
  mutable std::optional<go::Position> position_;
  mutable int position_turn_ = 0;
};

// One target's part of one row, and the turn that it is about. The part starts as zeros.
struct TargetCell {
  const ReplayedGame& game;
  int turn;
  float search_value_share;
  std::span<std::uint8_t> grid;  // Empty unless the loss takes one.
  std::span<float> scalars;
};

enum class Head : std::uint8_t {
  kPlayed,     // Among the outputs that the codec reads. Such targets come first, in its order.
  kAuxiliary,  // Further channels of the output layers, which exported nets leave out.
};

struct Target {
  std::string_view name;  // In logs, in checkpoints, and in the option NAME-loss.
  Head head;
  // If the game does not tell the target, it writes nothing and returns false; the row then has no
  // such loss. Targets with the same writer share their part of the row.
  bool (*write)(const TargetCell& cell);
  Loss loss;
  float weight;
  std::string_view help;  // Without it, no option changes the weight.

  // The head's channels in the two output layers.
  net::OutputChannels outputs() const;
};

// In the order of their heads. Throws for a family that kiai does not train.
std::span<const Target> targets_for(const net::Codec& codec);

// The sum of the auxiliary heads.
net::OutputChannels auxiliary_outputs(std::span<const Target> targets);

// What users choose about the targets.
struct TargetParams {
  // By name, the weights that options can change.
  static std::map<std::string, float> default_weights();

  std::map<std::string, float> weights = default_weights();
  float search_value_share = 0.5F;

  void declare(Options& options);
};

}  // namespace kiai::data
