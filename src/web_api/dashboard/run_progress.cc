#include "web_api/dashboard/run_progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/numeric.h"
#include "rating/pool.h"

namespace kiai::web_api {
namespace {

// A round of large games on a slow machine takes minutes.
constexpr double kPatienceSeconds = 300;
// Uploads come in bursts, and a mean over this many is steady to about a tenth.
constexpr int kHostedJumpsARate = 20;

std::vector<const data::NetEntry*> rated_among(std::span<const data::NetEntry> nets) {
  std::vector<const data::NetEntry*> rated;
  for (const data::NetEntry& net : nets) {
    if (net.rating) rated.push_back(&net);
  }
  return rated;
}

// How fast one of the history's counters rises. It may stand still and then jump, as when a worker
// uploads, so a rate is measured from jump to jump, and over at least `least_jumps` of them.
class CounterRate {
 public:
  CounterRate(std::span<const data::HistoryPoint> points,
              std::int64_t data::HistoryPoint::* counter, std::ptrdiff_t least_jumps)
      : points_(points), counter_(counter), least_jumps_(least_jumps) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (i == 0 || points[i].*counter != points[i - 1].*counter) jumps_.push_back(i);
    }
  }

  // From point `first` to the later point `last`, widened as need be.
  double between(std::size_t first, std::size_t last) const {
    // At the start of a run there are too few jumps to look back on, so it looks ahead.
    const auto end = std::max(std::ranges::lower_bound(jumps_, last),
                              jumps_.begin() + std::min(least_jumps_, std::ssize(jumps_) - 1));
    const auto begin = std::min(std::ranges::upper_bound(jumps_, first) - 1,
                                end - std::min(least_jumps_, end - jumps_.begin()));
    const data::HistoryPoint& before = points_[*begin];
    const data::HistoryPoint& after = points_[end != jumps_.end() ? *end : last];
    const auto made = static_cast<double>(after.*counter_ - before.*counter_);
    return rounded(std::max(made, 0.0) / (after.seconds - before.seconds), 1);
  }

 private:
  std::span<const data::HistoryPoint> points_;
  std::int64_t data::HistoryPoint::* counter_;
  std::ptrdiff_t least_jumps_;
  std::vector<std::size_t> jumps_;  // The first point, and each whose count is new.
};

WebJson stretch_json(std::span<const data::HistoryPoint> points) {
  const data::HistoryPoint& after = points.back();
  const auto loss = [&](std::string_view name) {
    double sum = 0;
    int count = 0;
    for (const data::HistoryPoint& point : points.subspan(1)) {
      sum += data::loss_named(point.losses, name);
      count += static_cast<int>(!point.losses.empty());
    }
    return count > 0 ? WebJson(rounded(sum / count, 4)) : WebJson();
  };
  return {{"seconds", rounded(after.seconds, 1)},
          {"games", after.games},
          {"policyLoss", loss("policy")},
          {"valueLoss", loss("value")}};
}

}  // namespace

WebJson net_json(const data::NetEntry& net) {
  const auto if_rated = [&](double value) {
    return net.rating ? WebJson(rounded(value, 1)) : WebJson();
  };
  const data::Rating rating = net.rating.value_or(data::Rating());
  return {{"number", net.number},
          {"games", net.games},
          {"steps", net.steps},
          {"seconds", rounded(net.seconds, 1)},
          {"bytes", net.bytes},
          {"elo", if_rated(rating.elo)},
          {"margin", if_rated(match::kNormalQuantile * rating.error)}};
}

WebJson ratings_json(std::span<const data::NetEntry> nets, std::size_t most) {
  const std::vector<const data::NetEntry*> rated = rated_among(nets);
  const std::size_t count = std::min(rated.size(), most);
  WebJson json = WebJson::array();
  for (std::size_t i = 0; i < count; ++i) {
    json.push_back(net_json(*rated[count > 1 ? i * (rated.size() - 1) / (count - 1) : 0]));
  }
  return json;
}

WebJson history_json(std::span<const data::HistoryPoint> points, std::size_t most, bool is_hosted) {
  const int jumps = is_hosted ? kHostedJumpsARate : 1;
  const CounterRate evaluations(points, &data::HistoryPoint::evaluations, jumps);
  const CounterRate samples(points, &data::HistoryPoint::samples, jumps);
  WebJson json = WebJson::array();
  const std::size_t stride = ceil_div(points.size(), most);
  for (std::size_t first = 0; first + 1 < points.size(); first += stride) {
    const std::size_t last = std::min(first + stride, points.size() - 1);
    WebJson stretch = stretch_json(points.subspan(first, last - first + 1));
    stretch["evaluationRate"] = evaluations.between(first, last);
    stretch["sampleRate"] = samples.between(first, last);
    json.push_back(std::move(stretch));
  }
  return json;
}

WebJson events_json(std::span<const data::HistoryEvent> events, std::size_t most) {
  WebJson json = WebJson::array();
  for (const data::HistoryEvent& event : events.last(std::min(events.size(), most))) {
    json.push_back({{"kind", event.kind == data::HistoryEvent::Kind::kPurge ? "purge" : "rollback"},
                    {"number", event.number},
                    {"seconds", rounded(event.after.seconds, 1)},
                    {"games", event.after.games}});
  }
  return json;
}

WebJson rating_matches_json(std::span<const data::RatingMatch> matches, std::size_t most) {
  WebJson json = WebJson::array();
  for (const data::RatingMatch& match :
       std::views::reverse(matches.last(std::min(matches.size(), most)))) {
    const match::EloEstimate gain = match::estimate_elo(rating::tally_of(match));
    json.push_back({{"net", match.net},
                    {"opponent", match.opponent},
                    {"gain", rounded(gain.elo, 1)},
                    {"margin", rounded(match::kNormalQuantile * gain.error, 1)}});
  }
  return json;
}

WebJson references_json(std::span<const data::ReferenceEntry> references) {
  WebJson json = WebJson::array();
  for (const data::ReferenceEntry& reference : references) {
    json.push_back(
        {{"number", reference.number},
         {"name", reference.name},
         {"elo", reference.rating ? WebJson(rounded(reference.rating->elo, 1)) : WebJson()}});
  }
  return json;
}

std::string describe_standstill(const data::History& history) {
  if (!history.is_training || history.points.empty()) return "";
  const data::HistoryPoint& last = history.points.back();
  if (last.seconds >= last.goal_seconds) return "";  // It is rating its last net.
  const double patience = std::max(kPatienceSeconds, 3 * data::history_interval(last.seconds));
  if (history.silent_seconds > patience) {
    return fmt::format(
        "The trainer is running, but has reported nothing for {:.0f} minutes. It may be suspended, "
        "or its disk may hang.",
        history.silent_seconds / 60);
  }
  double since = last.seconds;
  for (const data::HistoryPoint& point : std::views::reverse(history.points)) {
    if (point.games != last.games || point.steps != last.steps) break;
    since = point.seconds;
  }
  if (last.seconds - since <= patience) return "";
  return fmt::format("The run has stalled: the trainer has had no new games for {:.0f} minutes.",
                     (last.seconds - since) / 60);
}

}  // namespace kiai::web_api
