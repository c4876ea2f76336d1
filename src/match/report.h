// What a match has shown so far, for people and for programs.
#pragma once

#include <optional>
#include <string>

#include "match/match.h"

namespace kiai::match {

// From the first player's view.
struct MatchReport {
  std::string first_name;
  std::string second_name;
  std::uint64_t seed = 0;
  std::optional<Sprt> sprt;

  GameTally total;
  GameTally as_black;
  GameTally as_white;
  int distinct_games = 0;
  // The first player's, then the second's.
  std::array<Thinking, 2> thinking{};
  std::array<int, 2> time_losses{};
  std::array<int, 2> forfeits{};

  void add(const MatchGame& game);
  bool is_decided() const { return sprt && sprt->verdict(total) != Sprt::Verdict::kUndecided; }

  std::string to_line() const;
  std::string to_text() const;
  std::string to_json() const;
};

}  // namespace kiai::match
