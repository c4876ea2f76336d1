#include "endgame/net_playouts.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/stopwatch.h"
#include "go/life.h"
#include "go/shapes.h"

namespace kiai {
namespace {

// A sacrifice that the net does not want waits for the opponent's pass. Each player gets a turn
// after one.
constexpr int kPassesToEnd = 3;

class PolicyLine {
 public:
  PolicyLine(const Board& board, const NetPlayouts& playouts, int number)
      : position_(board, {.ko = KoRule::kSimple, .komi = playouts.komi},
                  number % 2 == 0 ? Color::kBlack : Color::kWhite),
        symmetry_(number * 3 % board.geometry().symmetry_count()),
        doubtful_(playouts.doubtful),
        dead_(playouts.dead),
        zone_(within(3, doubtful_)),
        unsettled_(points_owned(pass_alive_area(position_), Color::kEmpty)) {}

  bool is_over() const {
    return passes_ == kPassesToEnd || position_.has_no_result() || (doubtful_ & unsettled_).none();
  }

  // The doubtful stones of `start` whose players no longer hold their points.
  PointSet stones_killed(const Board& start) const {
    const Ownership owners = basic_area(board(), false);
    PointSet killed;
    (doubtful_ - given_up_).for_each([&](Point stone) {
      if (owners[stone] != start.at(stone)) killed.set(stone);
    });
    return killed;
  }

  void enqueue(const Codec& codec, Batch& batch) {
    legal_count_ = position_.legal_moves(legal_).size();
    codec.encode(position_, {legal_.data(), legal_count_}, symmetry_, {}, batch.add());
  }

  void play(const Codec& codec, std::span<const float> output) {
    codec.policy_logits(output, Framing::of(position_, symmetry_), 0, {legal_.data(), legal_count_},
                        {logits_.data(), legal_count_});
    const Move move = choose();
    if (move != kPass) {
      given_up_ |= given_up_by(move);
      zone_ |= within(2, just(move));
    }
    passes_ = move == kPass ? passes_ + 1 : 0;
    position_.play(move);
    unsettled_ = points_owned(pass_alive_area(position_), Color::kEmpty);
  }

 private:
  const Board& board() const { return position_.board(); }
  Color mover() const { return position_.to_move(); }

  PointSet within(int steps, PointSet points) const {
    for (int step = 0; step < steps; ++step) points |= board().geometry().around(points);
    return points;
  }

  PointSet chains_on(const PointSet& points, Color color) const {
    return board().geometry().flood(points & board().points_of(color), board().points_of(color));
  }

  // Stones that their player sacrifices, though the opponent had no way to take them, were in seki.
  PointSet given_up_by(Point move) const {
    if (!is_self_atari(board(), move, mover())) return {};
    const PointSet stones = chains_on(within(1, just(move)), mover());
    bool can_be_attacked = false;
    liberties_of(board(), stones).for_each([&](Point liberty) {
      can_be_attacked |= !is_self_atari(board(), liberty, opponent(mover()));
    });
    return can_be_attacked ? PointSet() : stones;
  }

  // The net's favourite of the legal moves that are allowed, or else a pass.
  template <class Allowed>
  Move favourite(Allowed is_allowed) const {
    Move best = kPass;
    float best_logit = std::numeric_limits<float>::lowest();
    for (std::size_t i = 0; i < legal_count_; ++i) {
      if (logits_[i] <= best_logit || !is_allowed(legal_[i])) continue;
      best = legal_[i];
      best_logit = logits_[i];
    }
    return best;
  }

  // Neither a self-atari nor an eye of its own.
  bool is_safe(Point point) const {
    const bool is_enclosed = (within(1, just(point)) - board().points_of(mover())).count() == 1;
    return !is_self_atari(board(), point, mover()) &&
           (!is_enclosed || is_false_eye(board(), point, mover()));
  }
  bool is_throw_in(Point point) const { return chains_on(within(1, just(point)), mover()).none(); }
  bool is_sacrifice(Point point) const { return is_killing_sacrifice(board(), point, mover()); }

  bool answers_atari(Move move) const {
    const auto is_in_atari = [&](Point stone) { return board().liberties(stone) == 1; };
    return move != kPass && std::ranges::any_of(board().neighbors(move), is_in_atari);
  }

  // The one point where the opponent would make `prey` pass-alive, or else a pass.
  Move vital_point(const PointSet& prey) const {
    const Color enemy = opponent(mover());
    PointSet points;
    liberties_of(board(), prey).for_each([&](Point point) {
      if (board().is_suicide(point, enemy)) return;
      Board after = board();
      after.place(point, enemy);
      if ((points_owned(pass_alive_area(after, false), enemy) & prey).any()) points.set(point);
    });
    return points.count() == 1 && position_.is_legal(points.lowest()) ? points.lowest() : kPass;
  }

  Move choose() const {
    const PointSet prey = chains_on(doubtful_ & unsettled_, opponent(mover()));
    const PointSet attacks = liberties_of(board(), prey);
    // After a pass nothing needs an answer, and the net would only tidy up elsewhere.
    const PointSet open = ((passes_ > 0 ? within(2, doubtful_) : zone_) | attacks) & unsettled_;
    const Move wanted = favourite([&](Move it) {
      return it == kPass || (open[it] && (is_safe(it) || is_throw_in(it) || is_sacrifice(it)));
    });
    if (answers_atari(wanted)) return wanted;
    if (const Move vital = vital_point(prey); vital != kPass) return vital;
    return wanted != kPass ? wanted : forced_attack(attacks);
  }

  Move forced_attack(const PointSet& attacks) const {
    Move move = favourite([&](Move it) { return attacks[it] && is_safe(it); });
    if (move != kPass) return move;
    // Stones that are short of liberties may have to connect, or capture, before they can attack.
    const PointSet attackers = chains_on(within(1, attacks), mover());
    const PointSet approaches = liberties_of(board(), attacks | attackers);
    const PointSet captures =
        liberties_of(board(), chains_on(within(1, attackers) & dead_, opponent(mover())));
    move = favourite([&](Move it) {
      const bool connects = approaches[it] && joins_chains(board(), it, mover());
      return (connects || captures[it]) && is_safe(it);
    });
    if (move != kPass || passes_ == 0) return move;
    move = favourite([&](Move it) { return attacks[it] && is_sacrifice(it); });
    if (move != kPass) return move;
    // Two stones take the corner, on the way to a bent four.
    return favourite([&](Move it) {
      return approaches[it] && board().neighbors(it).size() == 2 && is_safe(it) &&
             chains_on(within(1, just(it)), mover()).count() == 2;
    });
  }

  Position position_;
  int symmetry_;
  PointSet doubtful_;
  PointSet dead_;
  PointSet zone_;       // Where the net may play. It spreads with the moves.
  PointSet unsettled_;  // Not pass-alive.
  PointSet given_up_;
  int passes_ = 0;
  MoveBuffer legal_{};
  std::size_t legal_count_ = 0;
  std::array<float, kMaxArea + 1> logits_{};
};

}  // namespace

std::vector<PointSet> play_out_with_net(const Model& model, const Board& board,
                                        const NetPlayouts& playouts) {
  const Stopwatch stopwatch;
  std::vector<PolicyLine> lines;
  lines.reserve(playouts.lines);
  for (int i = 0; i < playouts.lines; ++i) lines.emplace_back(board, playouts, i);

  const std::unique_ptr<Batch> batch = model.make_batch(board.size(), playouts.lines);
  std::vector<PolicyLine*> running;
  for (int move = 0; move < playouts.most_moves; ++move) {
    batch->clear();
    running.clear();
    for (PolicyLine& line : lines) {
      if (!line.is_over()) running.emplace_back(&line)->enqueue(*model.codec, *batch);
    }
    if (running.empty()) break;
    if (stopwatch.seconds() > playouts.seconds) return {};
    batch->submit(model.net_for(board.size()));
    batch->wait();
    for (int i = 0; i < batch->size(); ++i) running[i]->play(*model.codec, batch->output(i));
  }

  std::vector<PointSet> killed;
  killed.reserve(lines.size());
  for (const PolicyLine& line : lines) killed.push_back(line.stones_killed(board));
  return killed;
}

}  // namespace kiai
