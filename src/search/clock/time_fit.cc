#include "search/clock/time_fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <eigen3/Eigen/Cholesky>

#include "base/error.h"

namespace kiai::search {
namespace {

constexpr int kTimeFeatures = kTimeFeatureNames.size();
constexpr std::size_t kFewestFitSamples = 20;
constexpr int kNewtonSteps = 20;
// Keeps the weight of a feature that never varies finite.
constexpr double kFitRidge = 1e-3;

struct ChangeExample {
  TimeFeatures features;
  double change;
};

using FeatureVector = Eigen::Matrix<double, kTimeFeatures, 1>;
using FeatureMatrix = Eigen::Matrix<double, kTimeFeatures, kTimeFeatures>;

std::vector<ChangeExample> change_examples(std::span<const SearchTrace> searches) {
  std::vector<ChangeExample> examples;
  for (const std::span<const RootSample> trace : searches) {
    for (std::size_t i = 0; i < trace.size(); ++i) {
      const auto later =
          std::ranges::lower_bound(trace, 2 * trace[i].playouts, {}, &RootSample::playouts);
      if (later == trace.end() || later->visits() == 0) break;
      if (const std::optional<TimeFeatures> features = time_features(trace.first(i + 1))) {
        examples.push_back({*features, visit_change(trace[i], *later)});
      }
    }
  }
  return examples;
}

// One step of Newton's method on the cross-entropy.
void improve_predictor(TimePredictor& predictor, std::span<const ChangeExample> examples) {
  Eigen::Map<FeatureVector> weights(predictor.weights.data());
  FeatureVector gradient = kFitRidge * weights;
  FeatureMatrix hessian = kFitRidge * FeatureMatrix::Identity();
  for (const auto& [features, change] : examples) {
    const FeatureVector x(features.data());
    const double predicted = predictor.change(features);
    gradient += (predicted - change) * x;
    hessian += predicted * (1 - predicted) * x * x.transpose();
  }
  weights -= hessian.ldlt().solve(gradient);
}

template <class Function>
double mean_over(std::span<const ChangeExample> examples, Function term) {
  double total = 0;
  for (const ChangeExample& example : examples) total += term(example);
  return total / static_cast<double>(examples.size());
}

}  // namespace

TimeFit fit_time_predictor(std::span<const SearchTrace> searches) {
  const std::size_t split = searches.size() * 4 / 5;
  const std::vector<ChangeExample> fitted = change_examples(searches.first(split));
  const std::vector<ChangeExample> held_out = change_examples(searches.subspan(split));
  if (std::min(fitted.size(), held_out.size()) < kFewestFitSamples) {
    throw Error(fmt::format(
        "the logs give {} samples to fit and {} to test, and each part needs {}; log more "
        "searches, each at least four times as long as --visit-log-interval",
        fitted.size(), held_out.size(), kFewestFitSamples));
  }

  TimePredictor predictor;
  predictor.mean_change =
      std::max(mean_over(fitted, [](const ChangeExample& e) { return e.change; }), 1e-6);
  for (int step = 0; step < kNewtonSteps; ++step) improve_predictor(predictor, fitted);

  const auto error_of = [&](auto predict) {
    return std::sqrt(mean_over(held_out, [&](const ChangeExample& example) {
      return std::pow(predict(example.features) - example.change, 2);
    }));
  };
  return {predictor, fitted.size(), held_out.size(),
          error_of([&](const TimeFeatures& features) { return predictor.change(features); }),
          error_of([&](const TimeFeatures& /*features*/) { return predictor.mean_change; })};
}

}  // namespace kiai::search
