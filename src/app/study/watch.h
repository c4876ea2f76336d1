// The searches for one page that shows a node: of that position, and of the move that led there.
// Both go deeper, round by round, for as long as the page stays.
#pragma once

#include <list>

#include "app/study/findings.h"
#include "review/look.h"

namespace kiai::app {

// The app lets players remove dead stones under any rules, so its searches must not count on them.
go::Rules with_friendly_pass(go::Rules rules);

class Watch {
 public:
  Watch(OpenGame game, int node, Engine engine, const Findings& findings);

  // Whether it is what would be made of these.
  bool follows(const OpenGame& game, int node, const Engine& engine) const;
  const std::string& game_id() const { return game_.id; }

  // The page is still there. Each step of `extra_depth` allows four times the visits.
  void renew(OpenGame game, int node, int extra_depth);
  bool has_lapsed() const;

  bool has_first_results() const;
  bool is_done() const;
  const std::string& failure() const { return failure_; }
  void work(Seconds patience, Findings& findings);

 private:
  struct Subject {
    Subject(const Engine& engine, go::Position position, std::vector<go::Move> played,
            bool is_parent)
        : look(*engine.pool, std::move(position), std::move(played)), is_parent(is_parent) {}

    review::Look look;
    bool is_parent;
    std::int64_t done_visits = 0;
    std::int64_t known_visits = 0;  // Rounds that are no deeper than this would change nothing.
  };

  void add_subject(int node, std::vector<go::Move> played, const Findings& findings);
  std::int64_t next_visits(const Subject& subject) const;

  OpenGame game_;
  int node_;
  const Engine engine_;
  std::list<Subject> subjects_;
  int extra_depth_ = 0;
  Stopwatch since_renewal_;
  std::string failure_;
};

}  // namespace kiai::app
