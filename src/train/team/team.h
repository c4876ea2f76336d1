// Who shares a run's training steps. The run's own trainer leads: it alone has the replay memory,
// the optimiser and the directory. Its assistants keep nothing between steps, so any of them may
// come or go at any step. The team belongs to the leader's thread.
#pragma once

#include <mutex>
#include <span>

#include "train/team/greeting.h"
#include "train/team/local_assistants.h"

namespace kiai::train {

// How long a trainer waits for another within a step.
inline constexpr std::chrono::seconds kTeamTimeout{30};

struct TeamConfig {
  std::vector<int> cards;  // Of the assistants to start on this machine.
  std::string address;     // Where those of other machines may join. Empty for nowhere.
  Path ticket_file;        // For those.
};

class Team {
 public:
  // Throws if this LibTorch has no c10d.
  Team(const TeamConfig& config, const LearnerConfig& leader, const LearnerFactory& learners);

  // Takes in the assistants that wait. True if there were any. The first call waits for this
  // machine's.
  bool admit();
  // After a failure. Assistants that are sound come back by themselves.
  void disband(const std::string& reason);
  // To be called after each step that the members took together.
  void note_step();

  std::span<Link> links() { return links_; }
  int size() const { return 1 + static_cast<int>(links_.size()); }
  bool uses_nccl() const;
  const char* library() const { return uses_nccl() ? "NCCL" : "Gloo"; }
  int failures() const { return failures_; }

 private:
  struct Arrival {
    Link link;
    std::string card;
  };

  void receive_arrivals(const std::stop_token& stop);
  // False while its hello has not come.
  bool greet(Link& link);
  void wait_for_local_assistants();

  LinkListener listener_;
  const Ticket ticket_;
  const Hello own_;
  const Message welcome_;
  std::size_t awaited_;

  std::vector<Link> links_;
  std::vector<std::string> cards_;  // The leader's, and then one for each link.
  bool has_stepped_ = false;        // With the present members.
  bool has_nccl_failed_ = false;
  int failures_ = 0;
  Stopwatch since_failure_;
  double pause_seconds_ = 0;

  std::mutex mutex_;
  std::vector<Arrival> arrivals_;
  ThreadGroup reception_;
  LocalAssistants local_;
};

}  // namespace kiai::train
