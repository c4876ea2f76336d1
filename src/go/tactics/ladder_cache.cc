#include "go/tactics/ladder_cache.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "base/random.h"
#include "go/tactics/ladder_reader.h"

namespace kiai::go {
namespace {

// All that a reading depends on besides the points that it looks at.
std::uint32_t ladder_question(const Board& board, Point stone) {
  return stone << 12 | board.liberties(stone) << 10 | board.size().width << 5 | board.size().height;
}

// The colours round the stone only spread different games over the cache, so it does no harm that
// they wrap at the edges.
std::uint64_t ladder_hash(const Board& board, Point stone) {
  const int row = board.size().width;
  std::uint64_t key = ladder_question(board, stone);
  for (const int step : {-row - 1, -row, -row + 1, -1, 1, row - 1, row, row + 1}) {
    key = key << 2 | static_cast<int>(board.at(std::clamp(stone + step, 0, board.area() - 1)));
  }
  return scramble(key);
}

LadderVerdict read_verdict(LadderReader& reader, const Board& board, Point stone) {
  if (board.liberties(stone) == 1) return {reader.is_caught(stone), {kNoMove, kNoMove}};
  std::array<Point, 2> ataris = reader.liberties_of(stone);
  for (Point& atari : ataris) {
    if (!reader.is_caught_by(stone, atari)) atari = kNoMove;
  }
  return {false, ataris};
}

// A hash picks a bucket, which keeps its last few verdicts.
class VerdictCache {
 public:
  const LadderVerdict* find(std::uint64_t hash, const Board& board, Point stone) const {
    const std::size_t bucket = hash % kBuckets;
    for (unsigned ages = ages_of(hash); ages != 0; ages &= ages - 1) {
      const Entry& entry = entries_[bucket][(newest_[bucket] - std::countr_zero(ages)) % kDepth];
      if (entry.answers(board, stone)) return &entry.verdict;
    }
    return nullptr;
  }

  void insert(std::uint64_t hash, const Board& board, Point stone, const PointSet& seen,
              const LadderVerdict& verdict) {
    const std::size_t bucket = hash % kBuckets;
    std::shift_right(tags_[bucket].begin(), tags_[bucket].end(), 1);
    tags_[bucket][0] = tag_of(hash);
    entries_[bucket][++newest_[bucket] % kDepth] = {seen - board.points_of(Color::kBlack),
                                                    seen - board.points_of(Color::kWhite),
                                                    ladder_question(board, stone), verdict};
  }

 private:
  // Enough for the hundred games that one thread plays at once.
  static constexpr std::size_t kBuckets = 1024;
  static constexpr std::size_t kDepth = 8;

  struct alignas(128) Entry {
    // Two sets tell the four cases apart: black, white, empty and not seen.
    PointSet seen_not_black;
    PointSet seen_not_white;
    std::uint32_t question = 0;
    LadderVerdict verdict{};

    bool answers(const Board& board, Point stone) const {
      const PointSet seen = seen_not_black | seen_not_white;
      return question == ladder_question(board, stone) &&
             seen - board.points_of(Color::kBlack) == seen_not_black &&
             seen - board.points_of(Color::kWhite) == seen_not_white;
    }
  };

  static std::uint16_t tag_of(std::uint64_t hash) { return hash >> 48; }

  // Bit i is set if the entry of age i may have this hash.
  unsigned ages_of(std::uint64_t hash) const {
    unsigned ages = 0;
    for (std::size_t age = 0; age < kDepth; ++age) {
      ages |= static_cast<unsigned>(tags_[hash % kBuckets][age] == tag_of(hash)) << age;
    }
    return ages;
  }

  std::array<std::array<Entry, kDepth>, kBuckets> entries_{};       // Each bucket is a ring.
  std::array<std::array<std::uint16_t, kDepth>, kBuckets> tags_{};  // By age.
  std::array<std::uint8_t, kBuckets> newest_{};
};

struct BorrowedCache {
  VerdictCache& cache;
  std::unique_lock<std::mutex> lock;
};

// A thread keeps to one cache until it finds that in use, so busy threads soon have one each. A
// thread_local cache would need a destructor, and those are not safe under MinGW.
BorrowedCache borrow_cache() {
  struct alignas(64) Slot {
    std::mutex mutex;
    std::unique_ptr<VerdictCache> cache;
  };
  static std::array<Slot, 256> slots;
  thread_local std::size_t place = 0;
  for (;; place = (place + 1) % slots.size()) {
    Slot& slot = slots[place];
    std::unique_lock lock(slot.mutex, std::try_to_lock);
    if (!lock) continue;
    if (!slot.cache) slot.cache = std::make_unique<VerdictCache>();
    return {*slot.cache, std::move(lock)};
  }
}

}  // namespace

void judge_ladders(const Board& board, std::span<const Point> chains,
                   std::span<LadderVerdict> verdicts) {
  if (chains.empty()) return;
  const auto [cache, lock] = borrow_cache();
  std::optional<LadderReader> reader;  // Many boards need none.
  for (std::size_t i = 0; i < chains.size(); ++i) {
    const std::uint64_t hash = ladder_hash(board, chains[i]);
    if (const LadderVerdict* known = cache.find(hash, board, chains[i])) {
      verdicts[i] = *known;
      continue;
    }
    if (!reader) reader.emplace(board);
    verdicts[i] = read_verdict(*reader, board, chains[i]);
    const PointSet visited = reader->take_visited();
    const PointSet seen = visited | board.geometry().around(visited);
    cache.insert(hash, board, chains[i], seen, verdicts[i]);
  }
}

}  // namespace kiai::go
