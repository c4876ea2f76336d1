// The part of `kiai review` that --player adds: it picks that player's games, and sums them up.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "library/progress/player_report.h"
#include "review/files.h"

namespace kiai::cli {

class PlayerGames {
 public:
  // The page goes into `place` if that is a folder or ends in a slash, and otherwise beside it.
  // Throws UsageError if the net gives no score.
  PlayerGames(std::string player, const Path& place, const library::AnalysingNet& net);

  bool takes(const go::GameFile& record);
  // A review that is on the disk.
  void add(const review::ReviewPlace& review, const go::KnownRules& known);

  // Returns its file. Throws if no game was added.
  Path write_page() const;

 private:
  std::string player_;
  Path folder_;
  std::vector<library::ListedGame> games_;
  std::set<std::string> others_;  // A few of the names that were passed over.
};

}  // namespace kiai::cli
