// The games against kiai that pages are showing. Their state is in their records; this holds only
// the thinking that is under way. A clock runs only while a page shows it.
#pragma once

#include <map>
#include <memory>

#include "app/calls.h"
#include "app/coach.h"
#include "app/match/match_edit.h"
#include "app/match/opponent.h"
#include "library/store/library.h"

namespace kiai::app {

class Matches {
 public:
  Matches(library::Library& library, Coach& coach, Nets& nets)
      : library_(library), coach_(coach), nets_(nets) {}

  // Those under match/. They refer to this object.
  Calls calls();
  // Takes one step in a game that waits for kiai, if there is one.
  bool work();

 private:
  // All of it is about one turn.
  struct Table {
    std::int64_t serial = -1;
    double seconds = 0;  // That the player has thought.
    Stopwatch since_seen;
    std::unique_ptr<Opponent> opponent;
    std::string failure;
    bool lacks_net = false;
  };

  Table& table_of(const std::string& id, const MatchState& state);
  // Does nothing if the game has gone on from that serial.
  void change(const std::string& id, std::int64_t serial,
              const std::function<void(MatchEdit&)>& step);
  void run_clock(const std::string& id);
  Json view(const std::string& id);
  void act(const std::string& id, const Request& request);
  bool advance(const std::string& id);
  void judge_last_move(const std::string& id, const library::SavedGame& game,
                       const MatchState& state);
  void think(const std::string& id, const library::SavedGame& game, const MatchState& state);

  library::Library& library_;
  Coach& coach_;
  Nets& nets_;
  std::map<std::string, Table> tables_;
};

}  // namespace kiai::app
