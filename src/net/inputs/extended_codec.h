// What kiai's extended nets take and give: all that is in native_codec.h, in the same places, and
// then the following. They are told the rules, and predict their own errors.
#pragma once

#include "net/inputs/native_codec.h"

namespace kiai::net::extended {

inline constexpr std::string_view kName = "kiai-2";

// Sixteen planes fill one word of a training row, and one step of a tensor core.
enum Plane : std::uint8_t {
  kLaddered = native::kPlanes,  // Stones of either colour that a ladder catches.
  kStartsLadder,                // The mover's ataris that catch a chain.
  kOwnPassAlive,
  kEnemyPassAlive,
  kRecaptureBlocked,  // A stone that took a ko in the encore.
  kFreeStone,         // It was played in the encore's last phase, so it cost no point.
  kPlanes
};

// The komi includes every bonus, and its parity is 0 until stones count as points.
enum Global : std::uint8_t {
  kPassEndsPhase = native::kGlobals,
  kSimpleKo,
  kSituationalKo,
  kSuicide,
  kTerritory,
  kSekiTax,
  kGroupTax,
  kButton,  // It is still to be had.
  kEncore,
  kSecondEncore,
  kGlobals
};

// Each error is the mean distance from the training target, as its scale times softplus(output).
enum VectorOutput : std::uint8_t {
  kLead = native::kVectorOutputs,  // The change of komi that evens the game, over kScoreScale.
  kValueError,
  kScoreError,
  kVectorOutputs
};

inline constexpr float kValueErrorScale = 0.25F;
inline constexpr float kScoreErrorScale = 4;
inline constexpr IoShape kIoShape{kGlobals, native::kSpatialOutputs, kVectorOutputs};

std::shared_ptr<const Codec> codec();

}  // namespace kiai::net::extended
