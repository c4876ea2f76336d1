#include "train/players/rater.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/log.h"
#include "base/numeric.h"
#include "base/os/system.h"
#include "net/formats/net_file.h"
#include "rating/games.h"
#include "rating/reference_nets.h"
#include "train/loop/advice.h"

namespace kiai::train {

Rater::Rater(const Path& directory, backend::Backend& backend, const Recipe& recipe,
             const RunState& start, std::int64_t champion, NetLoader load)
    : backend_(backend),
      load_(std::move(load)),
      recipe_(recipe),
      index_(directory, /*create=*/true),
      plan_{.games = recipe.rating_games, .visits = recipe.rating_visits, .gate = recipe.gate} {
  ladder_.start_from(start.net_number, start.rating);
  update_standing(champion);
  thread_.start([this](const std::stop_token& stop) { work(stop); });
}

void Rater::wake(const RunState& run, double progress) {
  const std::scoped_lock lock(mutex_);
  // Ratings may cost a share of what the games do, and a label costs at least a short search.
  constexpr int kSimulationsALabel = 8;
  const double simulations =
      recipe_.selfplay.effort.mean_simulations(recipe_.simulations_at(progress)) +
      (recipe_.has_teacher() ? kSimulationsALabel : 0);
  // A game on a smaller board has fewer moves, and each costs less.
  const double area_share =
      1.0 * recipe_.selfplay.largest_played_size().area() / recipe_.selfplay.largest_size().area();
  plan_.simulations = static_cast<int>(std::ceil(simulations * area_share * area_share));
  plan_.goal_seconds = run.goal_seconds;
  plan_.is_over = progress >= 1;
  has_new_net_ = true;
  woken_.notify_one();
}

void Rater::finish() {
  if (!interrupted()) log_line("Rating the last net; Ctrl-C skips that.");
  {
    const std::scoped_lock lock(mutex_);
    plan_.is_over = has_new_net_ = is_finishing_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

Rater::Standing Rater::standing() const {
  thread_.check();
  const std::scoped_lock lock(mutex_);
  return standing_;
}

void Rater::work(const std::stop_token& stop) {
  for (bool is_last_call = false; !is_last_call;) {
    {
      std::unique_lock lock(mutex_);
      if (!woken_.wait(lock, stop, [&] { return has_new_net_; })) return;
      has_new_net_ = false;
      is_last_call = is_finishing_;
    }
    while (play_next(stop)) continue;
  }
}

bool Rater::play_next(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const rating::LadderPlan plan = plan_;
  std::int64_t champion = standing_.champion;
  lock.unlock();

  const std::optional<rating::LadderMatch> match = ladder_.next(
      plan, rating::reference_nets_for(recipe_.selfplay.size, recipe_.selfplay.rules), champion);
  if (!match) return false;
  const std::optional<backend::Model> net = model_of(match->net);
  const std::optional<backend::Model> opponent = model_of(match->opponent);
  if (!net || !opponent) return false;

  const auto goes_on = [&] { return !stop.stop_requested() && !interrupted(); };
  const match::GameTally tally = play(*match, {*net, *opponent}, plan, goes_on);
  if (!goes_on()) return false;
  ladder_.record(std::array{data::RatingMatch{match->net.number, match->opponent.number,
                                              plan.visits, tally.wins, tally.losses, tally.draws}});
  // The disk limit may have taken the net while it had no rating.
  if (match->is_gate && plan.gate.verdict(tally).value_or(false) && index_.net(match->net.number))
    champion = match->net.number;
  update_standing(champion);

  const bool plays_on_own_board =
      recipe_.selfplay.mix.with(recipe_.selfplay.size).front().share > 0;
  if (const std::string warning = warning_about_stalling(index_.rated_nets());
      !warning.empty() && plays_on_own_board && !std::exchange(has_warned_, true)) {
    log_line(warning);
  }
  return true;
}

match::GameTally Rater::play(const rating::LadderMatch& match,
                             const std::array<backend::Model, 2>& nets,
                             const rating::LadderPlan& plan,
                             const std::function<bool()>& goes_on) const {
  // Self-play's threads are free once training is over.
  const int threads = plan.is_over ? recipe_.threads : 1;
  const int at_once = std::min(rating::rating_games_at_once(backend_.info()),
                               2 * ceil_div(match.games, 2 * threads));
  const std::uint64_t seed = derive_seed(~recipe_.seed, index_.matches().size());

  std::mutex mutex;
  match::GameTally tally;
  int begun = 0;
  const auto is_open = [&] {
    return begun < match.games && !(match.is_gate && plan.gate.verdict(tally)) && goes_on();
  };
  ThreadGroup players;
  for (int i = 0; i < std::min(threads, ceil_div(match.games, at_once)); ++i) {
    players.start([&](const std::stop_token& /*stop*/) {
      for (std::unique_lock lock(mutex); is_open();) {
        const int count = std::min(at_once, match.games - begun);
        const int first = std::exchange(begun, begun + count);
        lock.unlock();
        const std::vector<data::GameRecord> games = rating::play_rating_games(
            {recipe_.selfplay, plan.visits}, nets, seed + first, count, goes_on);
        lock.lock();
        tally.add(rating::tally_rating_games(games));
      }
    });
  }
  players.join();
  return tally;
}

// Nothing if the disk limit has just taken it. The next net wakes the rater again.
std::optional<backend::Model> Rater::model_of(const rating::LadderMatch::Side& side) const {
  if (side.number < 0)
    return backend::Model::load(backend_, net::decode_net(rating::reference_net_file(side.sha256)));
  const Path file =
      index_.directory() / data::NetEntry{.number = side.number, .sha256 = side.sha256}.file();
  try {
    return load_(backend_, read_file(file, net::kMaxNetBytes));
  } catch (const Error& error) {
    if (!std::filesystem::exists(file)) return std::nullopt;
    throw Error(fmt::format("cannot load the net {}: {}. Restore it, or move it away",
                            file.string(), error.what()));
  }
}

void Rater::update_standing(std::int64_t champion) {
  Standing now{index_.newest_rated_net().value_or(data::NetEntry()).rating.value_or(data::Rating()),
               ladder_.brief_comparison(), champion};
  const std::scoped_lock lock(mutex_);
  standing_ = std::move(now);
}

}  // namespace kiai::train
