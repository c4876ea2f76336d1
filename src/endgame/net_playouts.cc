#include "endgame/net_playouts.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/stopwatch.h"
#include "go/tactics/life.h"
#include "go/tactics/shapes.h"

namespace kiai::endgame {
namespace {

// A sacrifice that the net does not want waits for the opponent's pass. Each player gets a turn
// after one.
constexpr int kPassesToEnd = 3;

class PolicyLine {
 public:
  PolicyLine(const go::Board& board, const NetPlayouts& playouts, int number)
      : position_(board, {.ko = go::KoRule::kSimple, .komi = playouts.komi},
                  number % 2 == 0 ? go::Color::kBlack : go::Color::kWhite),
        symmetry_(number * 3 % board.geometry().symmetry_count()),
        doubtful_(playouts.doubtful),
        dead_(playouts.dead),
        zone_(within(3, doubtful_)),
        unsettled_(go::points_owned(go::pass_alive_area(position_), go::Color::kEmpty)) {}

  bool is_over() const {
    return passes_ == kPassesToEnd || position_.has_no_result() || (doubtful_ & unsettled_).none();
  }

  // The doubtful stones of `start` whose players no longer hold their points.
  go::PointSet stones_killed(const go::Board& start) const {
    const go::Ownership owners = go::basic_area(board(), false);
    go::PointSet killed;
    (doubtful_ - given_up_).for_each([&](go::Point stone) {
      if (owners[stone] != start.at(stone)) killed.set(stone);
    });
    return killed;
  }

  void enqueue(const net::Codec& codec, backend::Batch& batch) {
    legal_count_ = position_.legal_moves(legal_).size();
    codec.encode(position_, {legal_.data(), legal_count_}, symmetry_, {}, batch.add());
  }

  void play(const net::Codec& codec, std::span<const float> output) {
    codec.policy_logits(output, net::Framing::of(position_, symmetry_), 0,
                        {legal_.data(), legal_count_}, {logits_.data(), legal_count_});
    const go::Move move = choose();
    if (move != go::kPass) {
      given_up_ |= given_up_by(move);
      zone_ |= within(2, go::just(move));
    }
    passes_ = move == go::kPass ? passes_ + 1 : 0;
    position_.play(move);
    unsettled_ = go::points_owned(go::pass_alive_area(position_), go::Color::kEmpty);
  }

 private:
  const go::Board& board() const { return position_.board(); }
  go::Color mover() const { return position_.to_move(); }

  go::PointSet within(int steps, go::PointSet points) const {
    for (int step = 0; step < steps; ++step) points |= board().geometry().around(points);
    return points;
  }

  go::PointSet chains_on(const go::PointSet& points, go::Color color) const {
    return board().geometry().flood(points & board().points_of(color), board().points_of(color));
  }

  // Stones that their player sacrifices, though the opponent had no way to take them, were in seki.
  go::PointSet given_up_by(go::Point move) const {
    if (!go::is_self_atari(board(), move, mover())) return {};
    const go::PointSet stones = chains_on(within(1, go::just(move)), mover());
    bool can_be_attacked = false;
    go::liberties_of(board(), stones).for_each([&](go::Point liberty) {
      can_be_attacked |= !go::is_self_atari(board(), liberty, go::opponent(mover()));
    });
    return can_be_attacked ? go::PointSet() : stones;
  }

  // The net's favourite of the legal moves that are allowed, or else a pass.
  template <class Allowed>
  go::Move favourite(Allowed is_allowed) const {
    go::Move best = go::kPass;
    float best_logit = std::numeric_limits<float>::lowest();
    for (std::size_t i = 0; i < legal_count_; ++i) {
      if (logits_[i] <= best_logit || !is_allowed(legal_[i])) continue;
      best = legal_[i];
      best_logit = logits_[i];
    }
    return best;
  }

  // Neither a self-atari nor an eye of its own.
  bool is_safe(go::Point point) const {
    const bool is_eye = go::is_among_own_stones(board(), point, mover()) &&
                        !go::is_false_eye(board(), point, mover());
    return !is_eye && !go::is_self_atari(board(), point, mover());
  }
  bool is_throw_in(go::Point point) const {
    return chains_on(within(1, go::just(point)), mover()).none();
  }
  bool is_sacrifice(go::Point point) const {
    return go::is_killing_sacrifice(board(), point, mover());
  }

  bool answers_atari(go::Move move) const {
    const auto is_in_atari = [&](go::Point stone) { return board().liberties(stone) == 1; };
    return move != go::kPass && std::ranges::any_of(board().neighbors(move), is_in_atari);
  }

  // The one point where the opponent would make `prey` pass-alive, or else a pass.
  go::Move vital_point(const go::PointSet& prey) const {
    const go::Color enemy = go::opponent(mover());
    go::PointSet points;
    go::liberties_of(board(), prey).for_each([&](go::Point point) {
      if (board().is_suicide(point, enemy)) return;
      go::Board after = board();
      after.place(point, enemy);
      if ((go::points_owned(go::pass_alive_area(after, false), enemy) & prey).any())
        points.set(point);
    });
    return points.count() == 1 && position_.is_legal(points.lowest()) ? points.lowest() : go::kPass;
  }

  go::Move choose() const {
    const go::PointSet prey = chains_on(doubtful_ & unsettled_, go::opponent(mover()));
    const go::PointSet attacks = go::liberties_of(board(), prey);
    // After a pass nothing needs an answer, and the net would only tidy up elsewhere.
    const go::PointSet open = ((passes_ > 0 ? within(2, doubtful_) : zone_) | attacks) & unsettled_;
    const go::Move wanted = favourite([&](go::Move it) {
      return it == go::kPass || (open[it] && (is_safe(it) || is_throw_in(it) || is_sacrifice(it)));
    });
    if (answers_atari(wanted)) return wanted;
    if (const go::Move vital = vital_point(prey); vital != go::kPass) return vital;
    return wanted != go::kPass ? wanted : forced_attack(attacks);
  }

  go::Move forced_attack(const go::PointSet& attacks) const {
    go::Move move = favourite([&](go::Move it) { return attacks[it] && is_safe(it); });
    if (move != go::kPass) return move;
    // Stones that are short of liberties may have to connect, or capture, before they can attack.
    const go::PointSet attackers = chains_on(within(1, attacks), mover());
    const go::PointSet approaches = go::liberties_of(board(), attacks | attackers);
    const go::PointSet captures =
        go::liberties_of(board(), chains_on(within(1, attackers) & dead_, go::opponent(mover())));
    move = favourite([&](go::Move it) {
      const bool connects = approaches[it] && go::joins_chains(board(), it, mover());
      return (connects || captures[it]) && is_safe(it);
    });
    if (move != go::kPass || passes_ == 0) return move;
    move = favourite([&](go::Move it) { return attacks[it] && is_sacrifice(it); });
    if (move != go::kPass) return move;
    // Two stones take the corner, on the way to a bent four.
    return favourite([&](go::Move it) {
      return approaches[it] && board().neighbors(it).size() == 2 && is_safe(it) &&
             chains_on(within(1, go::just(it)), mover()).count() == 2;
    });
  }

  go::Position position_;
  int symmetry_;
  go::PointSet doubtful_;
  go::PointSet dead_;
  go::PointSet zone_;       // Where the net may play. It spreads with the moves.
  go::PointSet unsettled_;  // Not pass-alive.
  go::PointSet given_up_;
  int passes_ = 0;
  go::MoveBuffer legal_{};
  std::size_t legal_count_ = 0;
  std::array<float, go::kMaxArea + 1> logits_{};
};

}  // namespace

std::vector<go::PointSet> play_out_with_net(const backend::Model& model, backend::Batch& batch,
                                            const go::Board& board, const NetPlayouts& playouts) {
  const Stopwatch stopwatch;
  std::vector<PolicyLine> lines;
  lines.reserve(playouts.lines);
  for (int i = 0; i < playouts.lines; ++i) lines.emplace_back(board, playouts, i);

  std::vector<PolicyLine*> running;
  for (int move = 0; move < playouts.most_moves; ++move) {
    batch.clear();
    running.clear();
    for (PolicyLine& line : lines) {
      if (!line.is_over()) running.emplace_back(&line)->enqueue(*model.codec, batch);
    }
    if (running.empty()) break;
    if (stopwatch.seconds() > playouts.seconds) return {};
    batch.submit(model.net);
    batch.wait();
    for (int i = 0; i < batch.size(); ++i) running[i]->play(*model.codec, batch.output(i));
  }

  std::vector<go::PointSet> killed;
  killed.reserve(lines.size());
  for (const PolicyLine& line : lines) killed.push_back(line.stones_killed(board));
  return killed;
}

}  // namespace kiai::endgame
