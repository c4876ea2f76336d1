#include "life/proof_search.h"

#include <algorithm>

#include "life/eyes.h"
#include "life/zones.h"

namespace kiai::life {
namespace {

constexpr std::uint32_t kNever = Proof::kNever;
// What one more move to refute adds to a proof number.
constexpr std::uint32_t kMoveCost = 8;

std::uint32_t capped(std::uint64_t number) { return std::min<std::uint64_t>(number, kNever - 1); }

// A new state's proof number, on the scale of those that its children will give it.
std::uint32_t first_number(int effort, int rivals_effort) {
  return 1 + 10 * effort * (effort + 2) / (1 + rivals_effort);
}

bool is_needless(const ProofSearch::Child& child, Nodes must_play) {
  if (child.node == ProofSearch::kPassNode) return must_play != kEveryNode;
  return (must_play & only(child.node)) == 0;
}

}  // namespace

Proof ProofSearch::prove(const State& state, std::int64_t work) {
  work_limit_ = work_ + work;
  const Proof known = recall(state);
  return known.is_solved() ? known : search(state, kNever, kNever);
}

std::vector<ProofSearch::Child> ProofSearch::children(const State& state) {
  std::vector<Child> found;
  path_.push_back(state.key());
  expand(state, found);
  path_.pop_back();
  return found;
}

Proof ProofSearch::search(const State& state, std::uint32_t win_limit, std::uint32_t lose_limit) {
  const std::uint64_t key = state.key();
  const std::int64_t work_before = work_++;
  if (work_ % 256 == 0 && stopwatch_.seconds() >= seconds_) is_out_of_time_ = true;
  std::vector<Child>& children = children_[path_.size()];
  path_.push_back(key);
  const Nodes banned = expand(state, children);
  Proof proof;
  for (;;) {
    const Summary summary = summarize(state, children, banned);
    proof = summary.proof;
    if (proof.to_win >= win_limit || proof.to_lose >= lose_limit) break;
    if (is_out_of_time_ || work_ >= work_limit_) break;
    Child& best = *summary.best;
    // Staying with a child until it is well behind the next one saves expanding both again.
    const std::uint64_t patience = std::uint64_t{summary.runner_up} * 3 / 2 + 1;
    best.proof = search(best.state, lose_limit - proof.to_lose + best.proof.to_win,
                        std::min<std::uint64_t>(win_limit, patience));
  }
  path_.pop_back();
  if (depth_of(proof.repeated) == path_.size()) proof.repeated = 0;
  const Proof* earlier = table_.find(key);
  proof.work = capped(work_ - work_before + (earlier != nullptr ? earlier->work : 0));
  table_.store(key, proof);
  return proof;
}

Nodes ProofSearch::expand(const State& state, std::vector<Child>& children) const {
  children.clear();
  if (const std::optional<State> next = Fight::pass(state)) {
    Proof proof = recall(*next);
    // The prover's pass is a last resort. Its opponent's is tried first, since the refutation rules
    // out every move outside a zone.
    if (proof.work == 0 && !proof.is_solved()) {
      proof.to_lose = state.mover == state.prover ? proof.to_lose + kMoveCost * 4 : 1;
    }
    children.push_back({kPassNode, *next, proof});
  }
  Nodes banned = 0;
  for (Nodes rest = fight_.candidates(state); rest != 0; rest &= rest - 1) {
    const int node = std::countr_zero(rest);
    if (const std::optional<State> next = fight_.play(state, node)) {
      children.push_back({node, *next, recall(*next)});
    } else {
      banned |= only(node);
    }
  }
  return banned;
}

Proof ProofSearch::recall(const State& state) const {
  const std::uint64_t key = state.key();
  const bool is_too_deep = path_.size() == kMaxDepth;
  if (is_too_deep || std::ranges::find(path_, key) != path_.end()) {
    Proof proof = Proof::solved(state.mover != state.prover, kEveryNode);
    proof.repeated = static_cast<std::uint32_t>(is_too_deep ? path_[kMaxDepth / 2] : key);
    return proof;
  }
  // A result that rests on a repetition holds only while the repeated state is on the path.
  const Proof* known = table_.find(key);
  if (known != nullptr && (known->repeated == 0 || depth_of(known->repeated) < path_.size())) {
    return *known;
  }
  const Outlook outlook = look_at(fight_, state);
  if (outlook.winner) {
    return Proof::solved(outlook.winner == state.mover,
                         secured_zone(fight_, state, *outlook.winner, outlook.zone));
  }
  return {0, first_number(outlook.effort[state.mover], outlook.effort[other(state.mover)]),
          first_number(outlook.effort[other(state.mover)], outlook.effort[state.mover])};
}

ProofSearch::Summary ProofSearch::summarize(const State& state, std::vector<Child>& children,
                                            Nodes banned) const {
  Nodes must_play = kEveryNode;
  const Child* winning = nullptr;
  for (const Child& child : children) {
    if (child.proof.is_loss() && (winning == nullptr || winning->proof.repeated != 0)) {
      winning = &child;
    }
    if (child.proof.is_win() && is_idle_move(state, child.state, child.proof.zone)) {
      must_play &= child.proof.zone;
    }
  }
  Summary summary;
  if (winning != nullptr) {
    summary.proof =
        Proof::solved(true, zone_of_win(fight_, state, winning->state, winning->proof.zone));
    summary.proof.repeated = winning->proof.repeated;
    return summary;
  }
  // A sum would count each transposition many times, so only the hardest move counts in full.
  std::uint64_t most = 0;
  std::uint64_t open = 0;
  for (Child& child : children) {
    if (child.proof.is_win() || is_needless(child, must_play)) continue;
    most = std::max<std::uint64_t>(most, child.proof.to_win);
    ++open;
    if (summary.best == nullptr || child.proof.to_lose < summary.best->proof.to_lose) {
      if (summary.best != nullptr) summary.runner_up = summary.best->proof.to_lose;
      summary.best = &child;
    } else {
      summary.runner_up = std::min(summary.runner_up, child.proof.to_lose);
    }
  }
  if (summary.best == nullptr) return {proof_of_loss(state, children, banned, must_play)};
  summary.proof = {0, summary.best->proof.to_lose, capped(most + (open - 1) * kMoveCost)};
  return summary;
}

Proof ProofSearch::proof_of_loss(const State& state, const std::vector<Child>& children,
                                 Nodes banned, Nodes must_play) const {
  Proof proof = Proof::solved(false, fight_.vital);
  Nodes covered = kEveryNode;
  for (const Child& child : children) {
    if (!child.proof.is_win()) continue;
    const bool is_idle = is_idle_move(state, child.state, child.proof.zone);
    const bool narrows = is_idle && (covered & ~child.proof.zone) != 0;
    if (narrows) covered &= child.proof.zone;
    if (!narrows && is_needless(child, must_play)) continue;
    proof.zone |= child.proof.zone;
    if (child.proof.repeated != 0 && depth_of(child.proof.repeated) < depth_of(proof.repeated)) {
      proof.repeated = child.proof.repeated;
    }
  }
  for_each_node(banned & must_play,
                [&](int node) { proof.zone = zone_with_ban(fight_, state, node, proof.zone); });
  proof.zone = secured_zone(fight_, state, other(state.mover), proof.zone);
  return proof;
}

std::size_t ProofSearch::depth_of(std::uint32_t repeated) const {
  if (repeated == 0) return path_.size();
  const auto matches = [&](std::uint64_t key) {
    return static_cast<std::uint32_t>(key) == repeated;
  };
  return std::ranges::find_if(path_, matches) - path_.begin();
}

}  // namespace kiai::life
