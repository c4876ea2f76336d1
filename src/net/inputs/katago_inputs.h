// What KataGo's nets of versions 8 to 17 take, from the view of the player to move.
#pragma once

#include <cstdint>
#include <span>

#include "net/inputs/codec.h"

namespace kiai::net::katago {

inline constexpr int kHistory = 5;

enum Plane : std::uint8_t {
  kOnBoard,
  kOwnStone,
  kEnemyStone,
  kOneLiberty,  // Stones of either colour.
  kTwoLiberties,
  kThreeLiberties,
  kKoBanned,
  kRecaptureBlocked,
  kUnused,
  kLastMove,                         // Then the four before it.
  kLaddered = kLastMove + kHistory,  // Then the same one and two moves ago.
  kStartsLadder = kLaddered + 3,
  kOwnArea,
  kEnemyArea,
  kOwnStoneAtPhaseTwo,
  kEnemyStoneAtPhaseTwo,
  kPlanes
};

enum Global : std::uint8_t {
  kLastMovePassed,                     // Then the four before it.
  kKomi = kLastMovePassed + kHistory,  // With every bonus, over 20.
  kSuperko,
  kSuperkoKind,
  kSuicide,
  kTerritory,
  kSekiTax,
  kGroupTax,
  kEncore,
  kSecondEncore,
  kPassEndsPhase,
  kHasPlayoutAdvantage,
  kPlayoutAdvantage,
  kButton,
  kKomiParity,
  kGlobals
};

// Fills every point and the first kGlobals globals.
void encode(const go::Position& position, int symmetry, const NetHints& hints,
            bool pass_alive_as_if_suicide, NetInput input);

}  // namespace kiai::net::katago
