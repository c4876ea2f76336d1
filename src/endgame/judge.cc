#include "endgame/judge.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

#include "backend/cpu/cpu_backend.h"
#include "base/os/system.h"
#include "base/stopwatch.h"
#include "endgame/net_playouts.h"
#include "endgame/random_playouts.h"
#include "go/counting/scoring.h"
#include "go/regions.h"
#include "go/tactics/life.h"
#include "go/tactics/shapes.h"
#include "net/model/named_nets.h"

namespace kiai::endgame {
namespace {

// A chain is beyond doubt if the net and random play both lean its way by this much. In 213 games
// that GNU Go finished, no such chain was misjudged, even at 0.5 and 0.2.
constexpr float kSureByNet = 0.6F;
constexpr float kSureByRandomPlay = 0.3F;
constexpr int kRandomPlayouts = 64;

// The net's playouts of doubtful stones.
constexpr int kLines = 8;
constexpr int kMostMovesInLine = 150;  // With kLines, this bounds the time.
// The playouts' share of the verdict. Where they agree, they outweigh the net's ownership.
constexpr float kWeightOfLines = 0.7F;

// With more of the board undecided than this, the game was not finished and nothing can be settled.
constexpr float kMostUndecidedShare = 0.4F;

// A chain whose fate hangs on who moves first stays alive, as the players left it.
constexpr float kDeadBelow = -0.15F;

const backend::Model& judge_model() {
  static const std::unique_ptr<backend::Backend> backend =
      backend::make_cpu_backend({.cpu_threads = std::min(usable_cores(), kLines)});
  static const backend::Model model =
      backend::Model::load(*backend, net::decode_net(net::net_for_all_boards()));
  return model;
}

// One batch is kept between uses, because fresh memory can take longer than the net does.
class BorrowedBatch {
 public:
  explicit BorrowedBatch(go::BoardSize size) {
    swap_with_spare();
    if (!batch_ || batch_->shape().size != size) batch_ = judge_model().make_batch(size, kLines);
  }
  BorrowedBatch(const BorrowedBatch&) = delete;
  BorrowedBatch& operator=(const BorrowedBatch&) = delete;
  ~BorrowedBatch() { swap_with_spare(); }

  backend::Batch& operator*() const { return *batch_; }

 private:
  void swap_with_spare() {
    static std::mutex mutex;
    static std::unique_ptr<backend::Batch> spare;
    const std::scoped_lock lock(mutex);
    batch_.swap(spare);
  }

  std::unique_ptr<backend::Batch> batch_;
};

// The mean over both players to move.
std::vector<float> net_ownership(const go::Board& board, float komi, int first_symmetry) {
  std::vector<float> ownership(board.area());
  for (const go::Color color : {go::Color::kBlack, go::Color::kWhite}) {
    const backend::RawOutput output = backend::evaluate_raw(
        judge_model(), *BorrowedBatch(board.size()), go::Position(board, {.komi = komi}, color),
        {.symmetry = first_symmetry++});
    for (go::Point point = 0; point < board.area(); ++point) {
      ownership[point] += go::sign_of(color) * output.ownership[point] / 2;
    }
  }
  return ownership;
}

float even_komi(const std::vector<float>& ownership) {
  return std::round(std::accumulate(ownership.begin(), ownership.end(), 0.0F));
}

// A net is careless in a game that is decided, so it is asked again at a komi that makes it even.
Judgement take_glance(const go::Board& board) {
  const float komi = even_komi(net_ownership(board, go::Rules().komi, 0));
  return judge_by_ownership(board, net_ownership(board, komi, 2));
}

bool is_unfinished(const std::vector<float>& ownership) {
  const auto undecided =
      std::ranges::count_if(ownership, [](float share) { return std::fabs(share) < 0.5F; });
  return undecided > kMostUndecidedShare * ownership.size();
}

void give_to_opponent(const go::Board& board, const go::PointSet& stones,
                      std::vector<float>& ownership) {
  stones.for_each([&](go::Point stone) { ownership[stone] = -go::sign_of(board.at(stone)); });
}

void weigh_in(const go::Board& board, const go::PointSet& stones,
              const std::vector<go::PointSet>& killed, std::vector<float>& ownership) {
  stones.for_each([&](go::Point stone) {
    const auto deaths =
        std::ranges::count_if(killed, [&](const go::PointSet& line) { return line[stone]; });
    const float by_lines = go::sign_of(board.at(stone)) * (1 - 2.0F * deaths / killed.size());
    ownership[stone] = std::lerp(ownership[stone], by_lines, kWeightOfLines);
  });
}

// Players pass once the borders are closed. So stones that only just survive the lines, and then
// stand alone in an open area without territory or a seki, are ones that both players took for
// dead.
void drop_stray_stones(const go::Board& board, Judgement& judgement) {
  const go::Geometry& geometry = board.geometry();
  const go::Board living = go::without_stones(board, judgement.dead);
  const go::Ownership owners = go::area_ownership(living);
  const go::PointSet weak = chains_holding_less(board, judgement.ownership, kSureByNet);
  for (const go::Color player : {go::Color::kBlack, go::Color::kWhite}) {
    const go::PointSet& enemy = living.points_of(go::opponent(player));
    go::for_each_region(geometry, geometry.all_points() - enemy, [&](const go::PointSet& region) {
      const go::PointSet walls = geometry.around(region) & enemy;
      const go::PointSet own = region & go::points_owned(owners, player);
      const go::PointSet spoilt = region - own - geometry.around(own);
      if (own.none() || spoilt.none() || (own - (weak & living.points_of(player))).any()) return;
      const float hold = mean_ownership(judgement.ownership, own, player);
      if ((walls & chains_holding_less(board, judgement.ownership, hold)).any()) return;
      give_to_opponent(board, own, judgement.ownership);
      judgement.dead |= own;
    });
  }
}

// Starts from the net's `ownership` at a glance. Empty if the time runs out.
std::optional<Judgement> judge_in_full(const go::Board& board, std::vector<float> ownership,
                                       double seconds) {
  const Stopwatch stopwatch;
  const go::Geometry& geometry = board.geometry();
  const go::PointSet stones = geometry.all_points() - board.points_of(go::Color::kEmpty);
  const go::PointSet unproved =
      stones & go::points_owned(go::pass_alive_area(board, false), go::Color::kEmpty);
  const std::vector<float> by_chance = ownership_by_random_play(board, kRandomPlayouts, seconds);
  if (by_chance.empty()) return std::nullopt;
  const go::PointSet alive = stones - chains_holding_less(board, ownership, kSureByNet) -
                             (unproved & chains_holding_less(board, by_chance, kSureByRandomPlay));
  const go::PointSet dead = go::stones_without_room(board, alive) |
                            (chains_holding_less(board, ownership, -kSureByNet) &
                             chains_holding_less(board, by_chance, -kSureByRandomPlay));
  give_to_opponent(board, dead & unproved, ownership);

  if (const go::PointSet doubtful = unproved - alive - dead; doubtful.any()) {
    const std::vector<go::PointSet> killed =
        play_out_with_net(judge_model(), *BorrowedBatch(board.size()), board,
                          {.doubtful = doubtful,
                           .dead = dead,
                           .komi = even_komi(ownership),
                           .lines = kLines,
                           .most_moves = kMostMovesInLine,
                           .seconds = seconds - stopwatch.seconds()});
    if (killed.empty()) return std::nullopt;
    weigh_in(board, doubtful, killed, ownership);
  }
  Judgement judgement = judge_by_ownership(board, std::move(ownership));
  drop_stray_stones(board, judgement);
  return judgement;
}

// The search, the choice to pass and the final count all ask about the same board.
class RecentJudgements {
 public:
  std::optional<Judgement> find(const go::Board& board) const {
    const std::scoped_lock lock(mutex_);
    for (const Entry& entry : entries_) {
      if (entry.size == board.size() && entry.stones == board.stones()) return entry.judgement;
    }
    return std::nullopt;
  }

  void add(const go::Board& board, const Judgement& judgement) {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() == kCapacity) entries_.pop_back();
    entries_.push_front({board.size(), board.stones(), judgement});
  }

 private:
  static constexpr std::size_t kCapacity = 16;

  struct Entry {
    go::BoardSize size;
    go::Ownership stones;
    Judgement judgement;
  };

  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace

float mean_ownership(std::span<const float> ownership, const go::PointSet& points,
                     go::Color color) {
  float total = 0;
  points.for_each([&](go::Point point) { total += ownership[point]; });
  return go::sign_of(color) * total / points.count();
}

go::PointSet chains_holding_less(const go::Board& board, const std::vector<float>& ownership,
                                 float least) {
  go::PointSet stones;
  go::for_each_chain(board, [&](const go::PointSet& chain, go::Color color) {
    if (mean_ownership(ownership, chain, color) < least) stones |= chain;
  });
  return stones;
}

Judgement judge_by_ownership(const go::Board& board, std::vector<float> ownership) {
  const go::Ownership pass_alive = go::pass_alive_area(board, false);
  for (go::Point point = 0; point < board.area(); ++point) {
    if (pass_alive[point] != go::Color::kEmpty) ownership[point] = go::sign_of(pass_alive[point]);
  }
  const go::PointSet dead = chains_holding_less(board, ownership, kDeadBelow);
  return {std::move(ownership), dead};
}

// Two things are never cut short: the glance, and one move in all the lines.
double prepare_judge(go::BoardSize size) {
  const go::Board board(size);
  const NetPlayouts one_move{.doubtful = board.geometry().all_points(),
                             .lines = kLines,
                             .most_moves = 1,
                             .seconds = std::numeric_limits<double>::infinity()};
  double seconds = std::numeric_limits<double>::infinity();
  // The first round pays for the loading, and another may meet a busy moment.
  for (int round = 0; round < 3; ++round) {
    const Stopwatch stopwatch;
    take_glance(board);
    play_out_with_net(judge_model(), *BorrowedBatch(size), board, one_move);
    seconds = std::min(seconds, stopwatch.seconds());
  }
  return seconds;
}

Judgement judge(const go::Board& board, double seconds) {
  static RecentJudgements recent;
  if (std::optional<Judgement> known = recent.find(board)) return *std::move(known);
  const Stopwatch stopwatch;
  Judgement glance = judge_at_a_glance(board);
  const std::optional<Judgement> judgement =
      is_unfinished(glance.ownership)
          ? glance
          : judge_in_full(board, glance.ownership, seconds - stopwatch.seconds());
  if (!judgement) return glance;
  recent.add(board, *judgement);
  return *judgement;
}

Judgement judge_at_a_glance(const go::Board& board) {
  static RecentJudgements recent;
  if (std::optional<Judgement> known = recent.find(board)) return *std::move(known);
  Judgement glance = take_glance(board);
  recent.add(board, glance);
  return glance;
}

}  // namespace kiai::endgame
