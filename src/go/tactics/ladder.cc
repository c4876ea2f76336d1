#include "go/tactics/ladder.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "base/random.h"
#include "go/tactics/ladder_cache.h"
#include "go/tactics/ladder_reader.h"

namespace kiai::go {
namespace {

// A ladder that is decided within this many moves is left to the net and the search.
constexpr int kShortLadderMoves = 10;
// A chain of this size has been chased twice, so the next atari is no mere forcing move.
constexpr int kChasedStones = 3;

// The cache of recall_ladders. A thread that finds its slot locked reads the ladders itself.
class LadderTable {
 public:
  bool find(std::uint64_t key, Ladders& ladders) {
    bool found = false;
    with_slot(key, [&](const Slot& slot) {
      found = slot.key == key;
      if (found) ladders = slot.ladders;
    });
    return found;
  }

  void insert(std::uint64_t key, const Ladders& ladders) {
    with_slot(key, [&](Slot& slot) {
      slot.key = key;
      slot.ladders = ladders;
    });
  }

 private:
  struct Slot {
    std::atomic_flag in_use;
    std::uint64_t key = 0;
    Ladders ladders;
  };

  template <class Use>
  void with_slot(std::uint64_t key, Use use) {
    Slot& slot = slots_[key % slots_.size()];
    if (slot.in_use.test_and_set(std::memory_order_acquire)) return;
    use(slot);
    slot.in_use.clear(std::memory_order_release);
  }

  // Enough for one move's search in each of the thousand games that a GPU plays at once.
  std::array<Slot, 1 << 17> slots_;
};

// One stone of each chain with at most `limit` liberties.
std::span<const Point> weak_chains(const Board& board, int limit, MoveBuffer& buffer) {
  std::size_t count = 0;
  (board.points_of(Color::kBlack) | board.points_of(Color::kWhite)).for_each([&](Point stone) {
    // Counting saves a branch that cannot be predicted.
    const bool is_weak = board.liberties(stone) <= limit;
    const bool is_first = board.chain_of(stone) == stone;
    buffer[count] = stone;
    count += static_cast<std::size_t>(is_weak && is_first);
  });
  return {buffer.data(), count};
}

Point only_liberty(const Board& board, Point chain) {
  Point liberty = kNoMove;
  board.for_each_stone(chain, [&](Point stone) {
    for (const Point neighbor : board.neighbors(stone)) {
      if (board.at(neighbor) == Color::kEmpty) liberty = neighbor;
    }
  });
  return liberty;
}

// Whether an atari on `chain` also takes or threatens another.
bool attacks_another_chain(const Board& board, Point atari, Point chain) {
  return std::ranges::any_of(board.neighbors(atari), [&](Point neighbor) {
    return board.at(neighbor) == board.at(chain) && board.liberties(neighbor) <= 2 &&
           board.chain_of(neighbor) != board.chain_of(chain);
  });
}

// Whether running to `point` is a step of a ladder: it has two empty neighbours. With a
// capture too, that would be an escape.
bool is_ladder_step(const Board& board, Point point) {
  const auto is_empty = [&](Point neighbor) { return board.at(neighbor) == Color::kEmpty; };
  return std::ranges::count_if(board.neighbors(point), is_empty) == 2;
}

void add_lost_runs(const Position& position, PointSet& futile) {
  const Board& board = position.board();
  MoveBuffer buffer;
  for (const Point chain : weak_chains(board, 1, buffer)) {
    if (board.at(chain) != position.to_move()) continue;
    const Point run = only_liberty(board, chain);
    if (!is_ladder_step(board, run)) continue;
    LadderReader reader(board);
    if (!reader.is_caught_running(chain)) continue;
    reader.set_horizon({.moves = kShortLadderMoves, .is_caught = false});
    if (!reader.is_caught_running(chain)) futile.set(run);
  }
}

void add_broken_chases(const Position& position, PointSet& futile) {
  const Board& board = position.board();
  const Move last = position.recent_move(0);
  if (last >= kPass || board.at(last) != opponent(position.to_move())) return;
  if (board.liberties(last) != 2) return;
  int stones = 0;
  board.for_each_stone(last, [&](Point /*stone*/) { ++stones; });
  if (stones < kChasedStones) return;

  LadderReader reader(board);
  const std::array<Point, 2> ataris = reader.liberties_of(last);
  const auto catches = [&](Point atari) { return reader.is_caught_by(last, atari); };
  if (std::ranges::any_of(ataris, catches)) return;
  reader.set_horizon({.moves = kShortLadderMoves, .is_caught = true});
  for (const Point atari : ataris) {
    if (!attacks_another_chain(board, atari, last) && catches(atari)) futile.set(atari);
  }
}

}  // namespace

Ladders read_ladders(const Board& board, Point ko_point) {
  MoveBuffer buffer;
  const std::span<const Point> chains = weak_chains(board, 2, buffer);
  std::array<LadderVerdict, kMaxArea> verdicts;
  judge_ladders(board, chains, verdicts);

  Ladders ladders;
  for (std::size_t i = 0; i < chains.size(); ++i) {
    const Point chain = chains[i];
    bool is_caught = verdicts[i].is_lost_in_atari;
    auto& starts = board.at(chain) == Color::kWhite ? ladders.black_starts : ladders.white_starts;
    for (const Point atari : verdicts[i].ataris) {
      if (atari == kNoMove || atari == ko_point) continue;
      starts.set(atari);
      is_caught = true;
    }
    if (is_caught) board.for_each_stone(chain, [&](Point stone) { ladders.stones.set(stone); });
  }
  return ladders;
}

Ladders recall_ladders(const Position& position, int turns_ago) {
  static constinit LadderTable table;
  const Point ko_point = position.ko_point_before(turns_ago);
  const auto [width, height] = position.size();
  const std::uint64_t key =
      derive_seed(position.board_hash_before(turns_ago), ko_point << 16 | width << 8 | height);
  Ladders ladders;
  if (table.find(key, ladders)) return ladders;
  ladders = turns_ago == 0 ? read_ladders(position.board(), ko_point)
                           : read_ladders(position.board_before(turns_ago), ko_point);
  table.insert(key, ladders);
  return ladders;
}

PointSet futile_ladder_moves(const Position& position) {
  PointSet futile;
  // Every step of a ladder is a ko threat.
  if (position.ko_point() != kNoMove) return futile;
  add_lost_runs(position, futile);
  add_broken_chases(position, futile);
  return futile;
}

}  // namespace kiai::go
