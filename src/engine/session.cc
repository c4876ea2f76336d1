#include "engine/session.h"

#include <algorithm>
#include <utility>

#include "base/options.h"
#include "base/stopwatch.h"
#include "go/life.h"

namespace kiai {
namespace {

constexpr int kCpuVisits = 800;
constexpr int kGpuVisits = 10'000;
constexpr int kHopelessTurnsToResign = 3;

int own_moves_left(const Board& board) {
  int empty = 0;
  for (Point point = 0; point < board.area(); ++point) {
    empty += static_cast<int>(board.at(point) == Color::kEmpty);
  }
  return empty / 2;
}

int default_visits(const Backend& backend) {
  return backend.info().is_gpu ? kGpuVisits : kCpuVisits;
}

}  // namespace

void SessionConfig::declare(Options& options) {
  options.add("visits", visits, {0, 1'000'000},
              "The most visits a move; 0 for 800 on a CPU and 10000 on a GPU");
  options.add("threads", threads, {0, 1024}, "Threads of the cpu back end; 0 for one a core");
  declare_board_size(options, size);
  declare_ruleset(options, rules);
  options.add("resign-below", resign_below, {0, 1},
              "Resign after three turns in a row with a lower win rate; 0 never resigns");
  options.add("lag", lag, {0, 60}, "Seconds a move that a timed game loses outside the engine");
  options.add("seed", seed, {0, INT64_MAX}, "Seed of the searches; 0 for a random one");
  options.add_text("human-profile", human_profile, "NAME", "Whom a human-style net imitates");
  search.declare(options);
}

Session::Session(Model model, const SessionConfig& config, std::optional<Model> human)
    : model_(std::move(model)),
      human_(std::move(human)),
      backend_(*model_.backend),
      net_(model_.net),
      config_(config),
      visits_(config.visits > 0 ? config.visits : default_visits(backend_)),
      random_(config.seed > 0 ? config.seed : fresh_seed()),
      game_(config.size, config.rules) {}

Position Session::position_for(Color color) const {
  Position turned = position();
  turned.set_to_move(color);
  return turned;
}

int Session::reusable_visits() const {
  if (!search_ || search_->tree().empty()) return 0;
  return static_cast<int>(search_->tree().node(Tree::kRoot).visits);
}

void Session::start(Game game) {
  edit(std::move(game));
  for (PlayerState& player : players_) player.clock.restart();
}

void Session::edit(Game game) {
  game_ = std::move(game);
  search_ = nullptr;
  for (PlayerState& player : players_) player.hopeless_turns = 0;
}

void Session::play(Color color, Move move) {
  game_.play(color, move);
  if (search_ && search_->position().to_move() == color && search_->position().is_legal(move)) {
    search_->advance(move);
  } else {
    search_ = nullptr;
  }
}

std::optional<Move> Session::generate_move(Color color) {
  const Stopwatch stopwatch;
  const SearchResult result = think(color);

  // Early win rates mean little, above all for White in a handicap game.
  const bool is_hopeless = std::ssize(game_.steps()) >= position().board().area() / 3 &&
                           std::max((1 + result.value) / 2, 0.0F) < config_.resign_below;
  PlayerState& player = state_of(color);
  player.hopeless_turns = is_hopeless ? player.hopeless_turns + 1 : 0;
  if (player.hopeless_turns >= kHopelessTurnsToResign) return std::nullopt;

  play(color, result.choice);
  player.clock.spend(stopwatch.seconds());
  return result.choice;
}

std::vector<JudgedChain> Session::judge() const {
  return judge_chains(position(), predict_ownership(backend_, net_, position()));
}

SearchResult Session::think(Color color) {
  const Stopwatch stopwatch;
  const double budget =
      clock(color).allowance(own_moves_left(position().board()), config_.lag).usual;
  if (!batch_ || batch_->shape().size != position().size()) {
    const int leaves = leaves_in_flight(backend_.info(), config_.threads, visits_);
    batch_ = backend_.make_batch({position().size(), net_->io(), leaves});
  }

  // Held here while it runs, so that a failing back end leaves no half-done search behind.
  std::unique_ptr<GoSearch> search = std::move(search_);
  if (!search || search->position().to_move() != color) {
    search = std::make_unique<GoSearch>(position_for(color), config_.search);
  }
  search->begin_turn(visits_, random_.next(), pass_alive_area(search->position()));
  search->run(*batch_, net_, [&] { return stopwatch.seconds() >= budget; });
  SearchResult result;
  search->report(result);
  search_ = std::move(search);
  return result;
}

}  // namespace kiai
