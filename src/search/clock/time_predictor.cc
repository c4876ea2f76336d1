#include "search/clock/time_predictor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/options/config_file.h"

namespace kiai::search {
namespace {

constexpr int kPredictorVersion = 1;
// Keeps the logarithm of a search that has not changed at all finite.
constexpr double kLeastChange = 0.005;

Options predictor_fields(TimePredictor& predictor, int& version) {
  Options fields;
  fields.add("version", version, {kPredictorVersion, kPredictorVersion}, "");
  fields.add("mean-change", predictor.mean_change, {1e-6, 1}, "");
  for (std::size_t i = 0; i < kTimeFeatureNames.size(); ++i) {
    fields.add(kTimeFeatureNames[i], predictor.weights[i], {-1e6, 1e6}, "");
  }
  return fields;
}

}  // namespace

double visit_change(const RootSample& before, const RootSample& after) {
  const auto old_total = static_cast<double>(before.visits());
  const auto new_total = static_cast<double>(after.visits());
  double gained = 0;
  for (const RootSample::Entry& entry : after.moves) {
    const auto old = std::ranges::find(before.moves, entry.move, &RootSample::Entry::move);
    const double old_share = old == before.moves.end() ? 0 : old->visits / old_total;
    gained += std::max(entry.visits / new_total - old_share, 0.0);
  }
  return gained;
}

std::optional<TimeFeatures> time_features(std::span<const RootSample> trace) {
  if (trace.empty()) return std::nullopt;
  const RootSample& now = trace.back();
  const auto late = std::ranges::upper_bound(trace, now.playouts / 2, {}, &RootSample::playouts);
  if (late == trace.begin() || late[-1].visits() == 0 || now.visits() == 0) return std::nullopt;

  const RootSample::Entry& best = now.moves.front();
  const auto others = std::span(now.moves).subspan(1);
  const auto rival = std::ranges::max_element(others, {}, &RootSample::Entry::visits);
  const bool has_rival = rival != others.end();
  const auto total = static_cast<double>(now.visits());
  return TimeFeatures{1,
                      best.visits / total,
                      has_rival ? rival->visits / total : 0,
                      has_rival ? std::clamp(rival->win_rate - best.win_rate, -0.1F, 0.1F) : -0.1,
                      std::log(visit_change(late[-1], now) + kLeastChange),
                      std::min(now.playouts / total, 1.0),
                      std::fabs(2 * best.win_rate - 1)};
}

// Fitted by `kiai time fit`.
TimePredictor TimePredictor::built_in() {
  return {{-0.990, -0.344, 0.976, 2.528, 0.625, 0.473, -0.200}, 0.0512};
}

TimePredictor TimePredictor::read(const Path& path) {
  TimePredictor predictor;
  int version = 0;
  const Options fields = predictor_fields(predictor, version);
  const Settings given = read_config_file(path);
  try {
    for (const Option& field : fields.all()) {
      if (!given.contains(field.name)) throw Error(fmt::format("it lacks {}", field.name));
      fields.set(field.name, given.at(field.name));
    }
  } catch (const Error& error) {
    throw Error(fmt::format("{} is no time predictor: {}; make one with `kiai time fit`",
                            path.string(), error.what()));
  }
  return predictor;
}

std::string TimePredictor::to_toml() const {
  TimePredictor copy = *this;
  int version = kPredictorVersion;
  return predictor_fields(copy, version).to_toml();
}

double TimePredictor::change(const TimeFeatures& features) const {
  const double logit = std::inner_product(weights.begin(), weights.end(), features.begin(), 0.0);
  return 1 / (1 + std::exp(-logit));
}

}  // namespace kiai::search
