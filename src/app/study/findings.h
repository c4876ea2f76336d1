// What the searches have found in the library's games. Results arrive many times a second, so they
// gather here and go into the files every few seconds. The ownership is only ever kept here.
#pragma once

#include <list>
#include <unordered_map>

#include "app/nets.h"
#include "library/store/library.h"

namespace kiai::app {

// A game as it was when it was opened.
struct OpenGame {
  std::string id;
  library::GameHandle record;

  const library::SavedGame& operator*() const { return *record; }
  const library::SavedGame* operator->() const { return record.get(); }
};

// Whether the game's file takes that net's analysis. It keeps another's until the user says so.
bool takes_analysis_of(const library::SavedGame& game, const Engine& engine);

class Findings {
 public:
  struct Known {
    const review::PositionReview* review = nullptr;  // It lasts until the next change.
    bool has_score = false;
  };

  explicit Findings(library::Library& library) : library_(library) {}

  Known at(const OpenGame& game, int node) const;
  // Of two searches of a position, the deeper one counts.
  void add(const OpenGame& game, int node, review::PositionReview found, const Engine& engine);
  void mark_as_reviewed(const OpenGame& game, const Engine& engine);
  // Drops all of the game's analysis, to make room for that net's.
  void start_again(const std::string& id, const Engine& engine);

  void save();
  void save_if_due();
  // Why the game's analysis could not be saved, or nothing.
  std::string failure(const std::string& id) const;

 private:
  struct Finding {
    std::uint64_t stamp = 0;
    review::PositionReview review;
    bool is_saved = false;
  };

  struct GameFindings {
    std::string id;
    library::AnalysingNet net;
    std::unordered_map<library::NodeId, Finding> nodes;
    std::optional<std::uint64_t> reviewed_stamp;  // Of the end of a main line that is reviewed.
    bool awaits_save = false;
    std::string failure;
  };

  const GameFindings* find(const std::string& id) const;
  GameFindings& findings_of(const std::string& id, const Engine& engine);
  void save(GameFindings& game);

  library::Library& library_;
  std::list<GameFindings> games_;  // The last changed first.
  Stopwatch since_save_;
  double save_seconds_ = 0;
};

}  // namespace kiai::app
