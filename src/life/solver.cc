#include "life/solver.h"

#include <algorithm>
#include <array>
#include <utility>

#include "go/tactics/life.h"
#include "go/tactics/shapes.h"
#include "life/proof_search.h"

namespace kiai::life {
namespace {

// Enough to win a ko that takes several approach moves, while a double ko uses them all up.
constexpr std::uint8_t kKoThreats = 3;
constexpr std::size_t kLongestLine = 15;
// The expansions for a search that only makes a line neater.
constexpr std::int64_t kPolishWork = 20'000;

// The question whether the defender gets `status` or better. It is not for kDead.
State question_of(State state, Status status) {
  state.prover = status == Status::kAlive ? kDefender : kAttacker;
  state.threat_holder = status == Status::kKo ? kDefender : kAttacker;
  state.threats = kKoThreats;
  return state;
}

Status one_better(Status status) { return static_cast<Status>(static_cast<int>(status) - 1); }

// One of the three questions, with what is known of it so far.
struct Inquiry {
  State state;
  Proof proof;

  bool is_won_by(Side side) const { return state.mover == side ? proof.is_win() : proof.is_loss(); }
  // Above 1 if the defender seems nearer to a win than the attacker.
  double defenders_odds() const {
    const double odds = (proof.to_lose + 0.5) / (proof.to_win + 0.5);
    return state.mover == kDefender ? odds : 1 / odds;
  }
};

// Most groups are plainly alive or plainly dead, and a proof is much cheaper than a refutation. So
// those two questions take turns, and the one between them joins in when either has failed.
Answer find_status(ProofSearch& search, const State& start) {
  Inquiry lives{question_of(start, Status::kAlive)};
  Inquiry survives{question_of(start, Status::kSeki)};
  Inquiry resists{question_of(start, Status::kKo)};
  for (std::int64_t work = 256; !search.is_out_of_time(); work += work / 4) {
    const auto advance = [&](Inquiry& inquiry) {
      if (!inquiry.proof.is_solved()) inquiry.proof = search.prove(inquiry.state, work);
    };
    if (!survives.is_won_by(kAttacker)) advance(lives);
    if (lives.is_won_by(kDefender)) return {Status::kAlive, {}, true};
    if (!survives.is_won_by(kDefender)) advance(resists);
    if (resists.is_won_by(kAttacker)) return {Status::kDead, {}, true};
    if (lives.proof.is_solved() || resists.proof.is_solved()) advance(survives);
    if (survives.is_won_by(kDefender) && lives.proof.is_solved()) return {Status::kSeki, {}, true};
    if (survives.is_won_by(kAttacker) && resists.proof.is_solved()) return {Status::kKo, {}, true};
  }
  if (survives.is_won_by(kDefender)) return {Status::kAlive};
  if (survives.is_won_by(kAttacker)) return {Status::kDead};
  if (lives.proof.is_solved() && resists.proof.is_solved()) {
    return {survives.defenders_odds() > 1 ? Status::kSeki : Status::kKo};
  }
  // Two eyes take longer to prove than their absence, so the doubt goes to the defender.
  const bool seems_alive = lives.defenders_odds() * resists.defenders_odds() > 0.5;
  return {seems_alive ? Status::kAlive : Status::kDead};
}

bool needs_move(ProofSearch& search, State state, std::int64_t work = ProofSearch::kAnyWork) {
  state.mover = other(state.mover);
  state.ko = 0;
  return !search.prove(state, work).is_loss();
}

// The winner's simplest win, the loser's longest resistance, or else the most promising move. It
// is never a pass, nor a ko capture that must wait for a threat.
std::optional<ProofSearch::Child> choose_move(ProofSearch& search, const State& state) {
  const Proof proof = search.prove(state);
  std::vector<ProofSearch::Child> moves = search.children(state);
  std::erase_if(moves, [&](const ProofSearch::Child& move) {
    return move.node == ProofSearch::kPassNode || only(move.node) == state.ko;
  });
  const auto rank = [&](const ProofSearch::Child& move) {
    const std::int64_t work = move.proof.work;
    if (proof.is_loss()) return std::pair(0U, -work);
    return std::pair(move.proof.to_lose, work);
  };
  if (proof.is_win()) {
    // The proof may rest on a pass, and another move may win as well.
    std::ranges::stable_sort(moves, {}, rank);
    for (const ProofSearch::Child& move : moves) {
      if (move.proof.is_loss() || search.prove(move.state).is_loss()) return move;
    }
    return std::nullopt;
  }
  if (moves.empty()) return std::nullopt;
  return *std::ranges::min_element(moves, {}, rank);
}

// It ends where the result is plain, where a ko begins, or where the winner may play elsewhere.
std::vector<go::Move> line_from(ProofSearch& search, const Fight& fight, State state,
                                go::Position position) {
  std::vector<go::Move> line;
  while (line.size() < kLongestLine) {
    const Proof proof = search.prove(state);
    const bool is_plain = proof.is_solved() && proof.work == 0;
    if (!line.empty() && (is_plain || !proof.is_solved())) break;
    if (line.size() > 1 && proof.is_win() && !needs_move(search, state, kPolishWork)) {
      line.pop_back();
      break;
    }
    const std::optional<ProofSearch::Child> move = choose_move(search, state);
    if (!move || !position.is_legal(fight.points[move->node])) break;
    line.push_back(fight.points[move->node]);
    position.play(line.back());
    state = move->state;
    if (state.ko != 0) break;
  }
  return line;
}

// The question that the mover wins by getting `status`. Nothing if that is its worst.
std::optional<State> question_won(const State& start, Status status) {
  if (status == (start.mover == kDefender ? Status::kDead : Status::kAlive)) return std::nullopt;
  return question_of(start, start.mover == kDefender ? status : one_better(status));
}

// The best ko is the one that takes the fewest threats.
State with_fewest_threats(ProofSearch& search, const State& question) {
  State fewer = question;
  for (fewer.threats = 0; fewer.threats < question.threats; ++fewer.threats) {
    if (search.prove(fewer, kPolishWork).is_win()) return fewer;
  }
  return question;
}

// A group with so much room is alive, unless pass-alive stones shut it in.
Answer answer_without_search(const Problem& problem, const go::Board& board) {
  const go::Ownership owners = go::pass_alive_area(board, false);
  const go::PointSet vital = problem.vital & board.points_of(problem.defender);
  if ((vital - go::points_owned(owners, go::opponent(problem.defender))).none()) {
    return {Status::kDead, {}, true};
  }
  return {Status::kAlive, {}, (vital & go::points_owned(owners, problem.defender)).any()};
}

}  // namespace

std::string_view status_name(Status status) {
  constexpr std::array<std::string_view, 4> kNames{"alive", "seki", "ko", "dead"};
  return kNames[static_cast<int>(status)];
}

struct Solver::Search {
  explicit Search(const Fight& of) : fight(of), proofs(fight, 0) {}

  const Fight fight;
  ProofSearch proofs;
};

Solver::Solver(const Problem& problem, go::Position now) : problem_(problem), now_(std::move(now)) {
  if (const std::optional<Fight> fight = Fight::of(problem_, now_))
    search_ = std::make_unique<Search>(*fight);
}

Solver::~Solver() = default;

Answer Solver::read(double seconds) {
  is_done_ = true;
  if (!search_) return answer_without_search(problem_, now_.board());
  const Fight& fight = search_->fight;
  const State& start = fight.start;
  ProofSearch& search = search_->proofs;
  search.allow(seconds);
  Answer answer = find_status(search, start);

  std::optional<State> question = question_won(start, answer.status);
  if (question) {
    if (answer.status == Status::kKo) question = with_fewest_threats(search, *question);
    if (needs_move(search, *question)) answer.line = line_from(search, fight, *question, now_);
  } else if (now_.board().hash() != problem_.board_hash) {
    const Status denied = start.mover == kDefender ? Status::kKo : Status::kAlive;
    answer.line = line_from(search, fight, question_of(start, denied), now_);
  }
  is_done_ = !search.is_out_of_time();
  return answer;
}

}  // namespace kiai::life
