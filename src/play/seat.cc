#include "play/seat.h"

#include <fmt/core.h>

#include "base/text.h"
#include "go/notation.h"
#include "play/gtp_client.h"
#include "search/go_search.h"

namespace kiai {
namespace {

class NetSeat : public Seat {
 public:
  NetSeat(const NetPlayer& player, Batch& batch, int leaves)
      : evaluator_(batch),
        search_(Position(batch.shape().size, {}), player.search),
        visits_(player.visits),
        leaves_(leaves) {}

  void start_game(const Position& empty, std::uint64_t seed) override {
    search_.reset({empty});
    random_ = Random(seed);
    moves_to_sample_ = std::max(2, empty.size().area() / 40);
  }

  std::optional<Move> think(const Ownership& pass_alive) override {
    if (search_.has_pending()) {
      search_.apply(evaluator_);
    } else {
      search_.begin_turn(visits_, random_.next(), pass_alive);
    }
    while (!search_.is_done()) {
      search_.gather(evaluator_, leaves_);
      if (search_.has_pending()) return std::nullopt;
    }
    search_.report(result_);
    // Sampling from the search's policy varies the opening among moves that the net likes.
    const Move move = moves_to_sample_-- > 0
                          ? result_.moves[random_.weighted(result_.policy)].action
                          : result_.choice;
    search_.advance(move);
    return move;
  }

  void observe(Move move) override { search_.advance(move); }

 private:
  BatchEvaluator evaluator_;
  GoSearch search_;
  SearchResult result_;
  int visits_;
  int leaves_;
  Random random_{0};
  int moves_to_sample_ = 0;
};

class GtpSeat : public Seat {
 public:
  explicit GtpSeat(const GtpPlayer& player) : engine_(player.command, player.timeout_seconds) {}

  void start_game(const Position& empty, std::uint64_t /*seed*/) override {
    size_ = empty.size();
    to_move_ = empty.to_move();
    engine_.ask(size_.width == size_.height
                    ? fmt::format("boardsize {}", size_.width)
                    : fmt::format("rectangular_boardsize {} {}", size_.width, size_.height));
    engine_.ask("clear_board");
    engine_.ask(fmt::format("komi {}", empty.rules().komi));
  }

  std::optional<Move> think(const Ownership& /*pass_alive*/) override {
    if (!engine_.is_awaiting_reply()) engine_.send(fmt::format("genmove {}", color_name(to_move_)));
    const std::optional<std::string> reply = engine_.poll();
    if (!reply) return std::nullopt;
    to_move_ = opponent(to_move_);
    return to_lower(*reply) == "resign" ? kResign : parse_move(*reply, size_).value_or(kNoMove);
  }

  void observe(Move move) override {
    engine_.ask(fmt::format("play {} {}", color_name(to_move_), format_move(move, size_)));
    to_move_ = opponent(to_move_);
  }

 private:
  GtpClient engine_;
  BoardSize size_;
  Color to_move_ = Color::kBlack;
};

}  // namespace

std::unique_ptr<Seat> make_net_seat(const NetPlayer& player, Batch& batch, int leaves) {
  return std::make_unique<NetSeat>(player, batch, leaves);
}

std::unique_ptr<Seat> make_gtp_seat(const GtpPlayer& player) {
  return std::make_unique<GtpSeat>(player);
}

}  // namespace kiai
