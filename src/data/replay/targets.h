// What a net is trained to predict. One table, in targets.cc, gives each target its head, its
// writer, its loss and its weight. The rows' layout, the net's outputs, the options, the sum of
// losses and the logs all follow from it. Everything is from the view of the player to move.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "data/replay/replayed_game.h"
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
  // Of its Huber loss, in scales: only a young net's misses lie beyond it.
  static constexpr float kDelta = 4;

  std::string_view target;
  float scale = 1;
};

}  // namespace loss

using Loss = std::variant<loss::MoveCrossEntropy, loss::CrossEntropy, loss::PointCrossEntropy,
                          loss::Huber, loss::SquaredTanh, loss::ErrorOf>;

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

// For a trainer outside kiai. Targets do not depend on inputs, so other families' nets get those of
// kiai's extended nets.
std::span<const Target> targets_for_any(const net::Codec& codec);

// The sum of the auxiliary heads.
net::OutputChannels auxiliary_outputs(std::span<const Target> targets);

// What users choose about the targets.
struct TargetParams {
  // By name, the weights that options can change.
  static std::map<std::string, float> default_weights();

  std::map<std::string, float> weights = default_weights();
  float search_value_share = 0.5F;
  float score_horizon = 0;

  void declare(Options& options);
};

}  // namespace kiai::data
