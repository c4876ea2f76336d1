// A net as a match's player. It has a tree of its own, which it keeps from move to move.
#include "go/tactics/life.h"
#include "go/tactics/shapes.h"
#include "match/game_player.h"
#include "play/game_runner.h"

namespace kiai::match {
namespace {

class NetGamePlayer final : public GamePlayer, private play::MovePolicy {
 public:
  NetGamePlayer(const NetPlayer& player, const MatchConfig& config, backend::Batch& batch,
                int leaves)
      : player_(player),
        evaluator_(batch, *player.model.codec),
        runner_(go::Position(config.size, config.rules), /*end_rule=*/std::nullopt, leaves),
        drawn_moves_(config.opening ? 0 : play::drawn_moves_each(config.size)) {}

  bool is_net() const override { return true; }

  void start_game(const go::Position& empty, std::uint64_t seed) override {
    runner_.start_game({empty, reads_rules()});
    random_ = Random(seed);
    own_moves_ = 0;
  }

  std::optional<go::Move> think() override {
    if (runner_.advance(*this, evaluator_) != play::GameRunner::Step::kMoved) return std::nullopt;
    return last_choice_;
  }

  void observe(go::Move move) override { runner_.play(move); }

  // As the games that it was trained on were counted.
  std::optional<go::PointSet> dead_stones(const go::Position& position) override {
    // A net that is not told the rules has learnt to capture what is dead before it passes.
    if (!reads_rules()) return go::PointSet();
    return go::stones_lost(position.board(), go::pass_alive_area(position));
  }

 private:
  bool reads_rules() const { return player_.model.codec->traits().reads_rules; }

  play::TurnSearch plan_turn(const go::Position& /*position*/) override {
    return {player_.search, player_.visits, random_.next()};
  }

  go::Move choose_move(const go::Position& position, const mcts::SearchResult& result) override {
    const play::MoveTemperature& temperature = player_.temperature;
    const float now = temperature.at(2 * (own_moves_++ - drawn_moves_), position.size());
    return last_choice_ = temperature.choose(result, now, random_);
  }

  const NetPlayer& player_;
  search::BatchEvaluator evaluator_;
  play::GameRunner runner_;
  int drawn_moves_;  // Its first moves, which are drawn at the early temperature.
  Random random_{0};
  int own_moves_ = 0;
  go::Move last_choice_ = go::kNoMove;
};

}  // namespace

std::unique_ptr<GamePlayer> make_net_player(const NetPlayer& player, const MatchConfig& config,
                                            backend::Batch& batch, int leaves) {
  return std::make_unique<NetGamePlayer>(player, config, batch, leaves);
}

}  // namespace kiai::match
