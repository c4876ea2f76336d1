#include "match/seat.h"

#include "go/counting/scoring.h"
#include "go/tactics/life.h"
#include "go/tactics/shapes.h"
#include "play/game_end.h"
#include "search/adapter.h"

namespace kiai::match {
namespace {

class NetSeat : public Seat {
 public:
  NetSeat(const NetPlayer& player, const MatchConfig& config, backend::Batch& batch, int leaves)
      : model_(player.model),
        evaluator_(batch, *model_.codec),
        search_(go::Position(batch.shape().size, {}), player.search),
        temperature_(player.temperature),
        visits_(player.visits),
        leaves_(leaves),
        counts_exactly_(config.counts_exactly && go::must_capture_dead(config.rules)),
        sampled_moves_(config.opening ? 0 : std::max(2, config.size.area() / 40)) {}

  void start_game(const go::Position& empty, std::uint64_t seed) override {
    search_.reset({empty, reads_rules()});
    random_ = Random(seed);
    own_moves_ = 0;
  }

  std::optional<go::Move> think(const go::Ownership& pass_alive) override {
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
    const float now =
        temperature_.at(2 * (own_moves_++ - sampled_moves_), search_.position().size());
    const go::Move move = temperature_.choose(result_, now, random_);
    search_.advance(move);
    return move;
  }

  void observe(go::Move move) override { search_.advance(move); }

  // As in self-play and rating games.
  int most_moves_per_point() const override { return play::kMostNetMovesPerPoint; }

  std::optional<go::PointSet> dead_stones(const go::Position& position) override {
    if (!counts_exactly_) return std::nullopt;
    // A net that is not told the rules has learnt to capture what is dead before it passes.
    if (!reads_rules()) return go::PointSet();
    return go::stones_lost(position.board(), go::pass_alive_area(position));
  }

 private:
  bool reads_rules() const { return model_.codec->traits().reads_rules; }

  const backend::Model& model_;
  search::BatchEvaluator evaluator_;
  search::GoSearch search_;
  mcts::SearchResult result_;
  play::MoveTemperature temperature_;
  int visits_;
  int leaves_;
  bool counts_exactly_;
  int sampled_moves_;
  Random random_{0};
  int own_moves_ = 0;
};

}  // namespace

std::unique_ptr<Seat> make_net_seat(const NetPlayer& player, const MatchConfig& config,
                                    backend::Batch& batch, int leaves) {
  return std::make_unique<NetSeat>(player, config, batch, leaves);
}

}  // namespace kiai::match
