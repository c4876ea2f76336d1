// What kiai's own nets take and give. Everything is from the view of the player to move, on the
// board as turned by a symmetry.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "net/inputs/codec.h"

namespace kiai::net::native {

inline constexpr std::string_view kName = "kiai-1";

enum Plane : std::uint8_t {
  kOnBoard,
  kOwnStone,
  kEnemyStone,
  kOneLiberty,  // Stones of either colour.
  kTwoLiberties,
  kThreeLiberties,
  kBanned,  // Empty, but illegal: ko, superko or suicide.
  kLastMove,
  kSecondLastMove,
  kThirdLastMove,
  kPlanes
};

enum Global : std::uint8_t {
  kKomi,        // For the mover, over kKomiScale.
  kKomiParity,  // A triangle wave of komi, zero where a draw is likely or just missed.
  kAfterPass,
  kGlobals
};

// An output row is [SpatialOutput][point], then the VectorOutputs.
enum SpatialOutput : std::uint8_t { kPolicyLogit, kOwnershipLogit, kSpatialOutputs };
enum VectorOutput : std::uint8_t {
  kPassLogit,
  kWinLogit,
  kLossLogit,
  kDrawLogit,
  kScore,  // The final lead, over kScoreScale.
  kVectorOutputs
};

inline constexpr float kKomiScale = 15;
inline constexpr float kScoreScale = 20;
inline constexpr IoShape kIoShape{kGlobals, kSpatialOutputs, kVectorOutputs};

// Whether `graph` has these inputs and outputs.
bool fits(const Graph& graph);

// `legal` is position.legal_moves().
void encode(const go::Position& position, std::span<const go::Move> legal, int symmetry,
            NetInput input);

// Reads one output row, undoing the symmetry that it was encoded with.
class Output {
 public:
  Output(std::span<const float> row, const go::Geometry& geometry, int symmetry)
      : row_(row), turned_(geometry.symmetry(symmetry)) {}

  float policy_logit(go::Move move) const {
    return move == go::kPass ? scalar(kPassLogit) : row_[turned_[move]];
  }
  Prediction prediction() const;
  // P(win) - P(loss).
  float value() const { return prediction().value(); }
  float score() const { return scalar(kScore) * kScoreScale; }
  // In [-1, 1].
  float ownership(go::Point point) const;

 private:
  float scalar(VectorOutput which) const { return row_[kSpatialOutputs * turned_.size() + which]; }

  std::span<const float> row_;
  std::span<const go::Point> turned_;
};

std::shared_ptr<const Codec> codec();

}  // namespace kiai::net::native
