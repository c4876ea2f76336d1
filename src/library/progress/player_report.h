// What one player keeps getting wrong, across games. docs/review.md describes it.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "library/progress/summary.h"

namespace kiai::library {

using GameList = std::span<const ListedGame* const>;

// Names are compared without regard to case, or to spaces at their ends.
bool is_same_player(std::string_view a, std::string_view b);

struct PlayerCount {
  std::string name;
  int games = 0;
};

// How kiai's name starts in its own games. The level follows.
inline constexpr std::string_view kEngineName = "kiai, level ";

// The player with most games first. kiai is none of them.
std::vector<PlayerCount> players_in(GameList games);

// It points into the games that it was made of.
struct PlayerReport {
  // Games that were played one after the other.
  struct Period {
    std::string first_day;
    std::string last_day;
    int games = 0;
    Losses losses;
  };

  struct CostlyMoment {
    const ListedGame* game;
    const Moment* moment;
  };

  struct CountedGame {
    const ListedGame* game;
    Losses losses;
  };

  std::string name;
  std::vector<CountedGame> games;             // The oldest first.
  std::vector<const ListedGame*> unreviewed;  // Theirs too, but without figures.
  Losses total;
  std::array<Losses, kPhases> by_phase{};
  std::array<Losses, review::kKinds> by_kind{};
  std::vector<Period> trend;
  std::vector<CostlyMoment> costliest;
};

PlayerReport report_on(std::string_view name, GameList games);

// "Opening".
std::string_view phase_name(int phase);

// One page that has no script and loads nothing. Each game's id is the relative path of its review.
std::string player_page(const PlayerReport& report);

}  // namespace kiai::library
