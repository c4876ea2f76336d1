#include "backend/wrappers/self_play_int8.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <list>
#include <mutex>
#include <utility>
#include <vector>

#include "backend/measure/calibration.h"
#include "base/numeric.h"
#include "net/inputs/extended_codec.h"

namespace kiai::backend {
namespace {

constexpr int kKeptPositions = kPositionsToFit + kPositionsToCheck;
// Twice the bound for play. It is still small beside the noise that self-play adds on purpose.
constexpr double kMostSelfPlayError = 2 * kMostMeanError;
// A board that none of this many batches was for is no longer being played on.
constexpr std::int64_t kBatchesUntilStale = 1000;

// The largest difference in a move's probability, in one of kiai's own nets.
double policy_error(net::NetInput input, std::span<const float> actual,
                    std::span<const float> expected) {
  using namespace net::native;
  const auto policy = [&](std::span<const float> row) {
    constexpr std::uint32_t kIllegal = 1 << kOwnStone | 1 << kEnemyStone | 1 << kBanned;
    const std::size_t area = input.points.size();
    std::vector<float> shares{row[kSpatialOutputs * area + kPassLogit]};
    for (std::size_t point = 0; point < area; ++point) {
      if ((input.points[point] & kIllegal) == 0) shares.push_back(row[kPolicyLogit * area + point]);
    }
    softmax(shares);
    return shares;
  };
  const std::vector<float> ours = policy(actual);
  const std::vector<float> theirs = policy(expected);
  float error = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    error = std::max(error, std::fabs(ours[i] - theirs[i]));
  }
  return error;
}

double win_rate_in(std::span<const float> row, go::BoardSize size) {
  using namespace net::native;
  const std::span<const float> vector = row.subspan(kSpatialOutputs * size.area());
  std::array shares{vector[kWinLogit], vector[kLossLogit], vector[kDrawLogit]};
  softmax(shares);
  return shares[0] + shares[2] / 2;
}

// The latest positions on one board. Any thread may add to them, and one at a time may use them.
class PlayedBoard {
 public:
  explicit PlayedBoard(const BatchShape& shape)
      : size(shape.size),
        io(shape.io),
        points_(kKeptPositions * size.area()),
        globals_(kKeptPositions * io.globals) {}

  // Once there are enough it takes one from each batch, so that they come from many games.
  void take_from(const Batch& batch, std::int64_t batch_number) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return;
    last_batch_ = batch_number;
    const int count = taken_ < kKeptPositions ? batch.size() : 1;
    for (int i = 0; i < count; ++i, ++taken_) {
      copy_input(batch.input(static_cast<int>(taken_ % batch.size())),
                 position(static_cast<int>(taken_ % kKeptPositions)));
    }
  }

  bool is_current(std::int64_t batches) {
    const std::scoped_lock lock(mutex_);
    return taken_ >= kKeptPositions && batches - last_batch_ < kBatchesUntilStale;
  }

  void measure(Backend& backend, RangeFinder& finder) {
    const NetHandle& probe = finder.probe();
    if (!probed_ || probed_->shape().io != probe->io()) {
      probed_ = backend.make_batch({size, probe->io(), kKeptPositions});
    }
    probed_->clear();
    {
      const std::scoped_lock lock(mutex_);
      for (int i = 0; i < kKeptPositions; ++i) copy_input(position(i), probed_->add());
    }
    probed_->submit(probe);
    probed_->wait();
    finder.include(*probed_, kPositionsToFit);
  }

  // On the positions that `measure` held back.
  bool is_close_in_int8(Backend& backend, const NetHandle& narrow) {
    if (!checked_) {
      checked_ = backend.make_batch({size, io, kPositionsToCheck, kBatchesOfABusyCard});
    }
    checked_->clear();
    for (int i = kPositionsToFit; i < kKeptPositions; ++i) {
      copy_input(probed_->input(i), checked_->add());
    }
    checked_->submit(narrow);
    checked_->wait();
    double policy = 0;
    double win_rate = 0;
    for (int i = 0; i < kPositionsToCheck; ++i) {
      const std::span<const float> actual = checked_->output(i);
      const auto expected = probed_->output(kPositionsToFit + i).last(actual.size());
      policy += policy_error(checked_->input(i), actual, expected);
      win_rate += std::fabs(win_rate_in(actual, size) - win_rate_in(expected, size));
    }
    return std::max(policy, win_rate) < kMostSelfPlayError * kPositionsToCheck;
  }

  const go::BoardSize size;
  const net::IoShape io;

 private:
  net::NetInput position(int index) {
    return {std::span(points_).subspan(index * size.area(), size.area()),
            std::span(globals_).subspan(index * io.globals, io.globals)};
  }

  std::mutex mutex_;  // For the next four.
  std::vector<std::uint32_t> points_;
  std::vector<float> globals_;
  std::int64_t taken_ = 0;
  std::int64_t last_batch_ = 0;
  // They are kept because freeing one waits for all work on the card.
  std::unique_ptr<Batch> probed_;
  std::unique_ptr<Batch> checked_;
};

class SelfPlayNet final : public LoadedNet {
 public:
  // `narrow` is good on `int8_sizes`, and may be null if there are none.
  SelfPlayNet(Backend& backend, const net::Graph& graph, NetHandle narrow,
              std::vector<go::BoardSize> int8_sizes, bool needs_wide)
      : LoadedNet(graph),
        backend_(backend),
        narrow_(std::move(narrow)),
        int8_sizes_(std::move(int8_sizes)),
        wide_(needs_wide ? backend.load(graph) : nullptr),
        graph_((wide_ ? wide_ : narrow_)->graph()) {
    if (!wide_ && !graph_) graph_ = std::make_shared<net::Graph>(graph);
  }

  std::string_view kernels(go::BoardSize size, int boards) const override {
    return for_board(size)->kernels(size, boards);
  }
  bool is_int8() const override { return !int8_sizes_.empty() && narrow_->is_int8(); }

  const NetHandle& for_board(go::BoardSize size) const {
    if (std::ranges::count(int8_sizes_, size) > 0) return narrow_;
    const std::scoped_lock lock(mutex_);
    if (!wide_) wide_ = backend_.load(*graph_);
    return wide_;
  }

 private:
  Backend& backend_;
  NetHandle narrow_;
  std::vector<go::BoardSize> int8_sizes_;
  mutable std::mutex mutex_;
  mutable NetHandle wide_;  // Null until a board needs it.
  std::shared_ptr<const net::Graph> graph_;
};

class SelfPlayBatch final : public WrappedBatch {
 public:
  SelfPlayBatch(std::unique_ptr<Batch> inner, PlayedBoard& board,
                std::atomic<std::int64_t>& batches)
      : WrappedBatch(std::move(inner)), board_(board), batches_(batches) {}

 private:
  void start(const NetHandle& net) override {
    submit_inner(dynamic_cast<const SelfPlayNet&>(*net).for_board(shape().size));
    board_.take_from(*this, ++batches_);
  }

  PlayedBoard& board_;
  std::atomic<std::int64_t>& batches_;
};

class SelfPlayBackend final : public Backend {
 public:
  explicit SelfPlayBackend(std::unique_ptr<Backend> inner) : inner_(std::move(inner)) {}

  BackendInfo info() const override {
    BackendInfo info = inner_->info();
    info.wants_int8 = false;  // No caller need calibrate.
    return info;
  }

  NetHandle load(const net::Graph& graph) override {
    const std::vector<PlayedBoard*> boards = current_boards(graph);
    NetHandle narrow;
    std::vector<go::BoardSize> int8_sizes;
    if (!boards.empty()) {
      RangeFinder finder(*inner_, graph);
      const std::scoped_lock lock(calibration_mutex_);
      if (finder.probe()) {
        for (PlayedBoard* board : boards) board->measure(*inner_, finder);
        narrow = inner_->load_int8(graph, finder.fit());
      }
      for (PlayedBoard* board : boards) {
        if (narrow && narrow->is_int8() && board->is_close_in_int8(*inner_, narrow)) {
          int8_sizes.push_back(board->size);
        }
      }
    }
    const bool needs_wide = boards.empty() || int8_sizes.size() < boards.size();
    return std::make_shared<SelfPlayNet>(*inner_, graph, std::move(narrow), std::move(int8_sizes),
                                         needs_wide);
  }

  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    std::unique_ptr<Batch> inner = inner_->make_batch(shape);
    const std::scoped_lock lock(boards_mutex_);
    const auto known = std::ranges::find_if(boards_, [&](const PlayedBoard& board) {
      return board.size == shape.size && board.io == shape.io;
    });
    PlayedBoard& board = known != boards_.end() ? *known : boards_.emplace_back(shape);
    return std::make_unique<SelfPlayBatch>(std::move(inner), board, batches_);
  }

 private:
  std::vector<PlayedBoard*> current_boards(const net::Graph& graph) {
    std::vector<PlayedBoard*> current;
    if (!net::native::fits(graph) && !net::extended::codec()->fits(graph)) return current;
    const std::scoped_lock lock(boards_mutex_);
    for (PlayedBoard& board : boards_) {
      if (board.io == graph.io_shape() && graph.only_size().value_or(board.size) == board.size &&
          board.is_current(batches_)) {
        current.push_back(&board);
      }
    }
    return current;
  }

  std::unique_ptr<Backend> inner_;
  std::mutex boards_mutex_;
  std::list<PlayedBoard> boards_;
  std::mutex calibration_mutex_;
  std::atomic<std::int64_t> batches_ = 0;
};

}  // namespace

std::unique_ptr<Backend> with_self_play_int8(std::unique_ptr<Backend> backend) {
  return std::make_unique<SelfPlayBackend>(std::move(backend));
}

}  // namespace kiai::backend
