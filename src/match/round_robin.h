// A match between each two of many players, with every game kept on disk.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/io/files.h"
#include "match/elo/pool_ratings.h"
#include "match/file_digests.h"
#include "match/match.h"

namespace kiai::match {

struct PoolMember {
  Player player;
  std::string identity;    // Unique, and different whenever the player plays differently.
  bool is_anchor = false;  // Anchors do not play each other.
  FileDigests files;       // If one has changed since its stored games, they are refused.
};

struct RoundRobin {
  Path folder;
  MatchConfig match;     // Its games and seed are set for each pair.
  std::string terms;     // Whatever else decides the games. Those under other terms are not used.
  int games_each = 400;  // At least, for each member that is no anchor.

  // Plays the games that the folder lacks, so a member can be added later. Pairings are missing if
  // `match.should_stop` said so.
  std::vector<Pairing> play(std::span<const PoolMember> members) const;
};

}  // namespace kiai::match
