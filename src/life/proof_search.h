// Depth-first proof-number search (df-pn) over the states of one fight. What it learns is kept from
// call to call, so a search that was cut short goes on where it stopped.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/stopwatch.h"
#include "life/proof_table.h"

namespace kiai::life {

class ProofSearch {
 public:
  static constexpr int kPassNode = -1;
  static constexpr std::int64_t kAnyWork = INT64_MAX / 2;

  struct Child {
    int node = kPassNode;
    State state;
    Proof proof;
  };

  // The fight must outlive the search.
  ProofSearch(const Fight& fight, double seconds) : fight_(fight), seconds_(seconds) {}

  // Stops when the state is solved, after `work` expansions, or when the time is up.
  Proof prove(const State& state, std::int64_t work = kAnyWork);
  // Each legal move with what is known of it.
  std::vector<Child> children(const State& state);

  bool is_out_of_time() const { return is_out_of_time_; }
  // From now, in place of what was left.
  void allow(double seconds) {
    seconds_ = seconds;
    stopwatch_ = {};
    is_out_of_time_ = false;
  }

 private:
  // A state's proof as its children give it, and the child to search next.
  struct Summary {
    Proof proof;
    Child* best = nullptr;
    std::uint32_t runner_up = Proof::kNever;  // The second lowest of the children's `to_lose`.
  };

  // Longer lines count as endless play.
  static constexpr std::size_t kMaxDepth = 160;

  Proof search(const State& state, std::uint32_t win_limit, std::uint32_t lose_limit);
  // Returns the empty nodes on which the mover may not play.
  Nodes expand(const State& state, std::vector<Child>& children) const;
  Proof recall(const State& state) const;
  Summary summarize(const State& state, std::vector<Child>& children, Nodes banned) const;
  Proof proof_of_loss(const State& state, const std::vector<Child>& children, Nodes banned,
                      Nodes must_play) const;
  // The index in the path of a Proof's `repeated`, or the path's length.
  std::size_t depth_of(std::uint32_t repeated) const;

  const Fight& fight_;
  double seconds_;
  Stopwatch stopwatch_;
  bool is_out_of_time_ = false;
  std::int64_t work_ = 0;
  std::int64_t work_limit_ = 0;
  ProofTable table_;
  std::vector<std::uint64_t> path_;                      // The keys of the states being searched.
  std::vector<std::vector<Child>> children_{kMaxDepth};  // By depth.
};

}  // namespace kiai::life
