#include "search/clock/time_fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace kiai::search {
namespace {

constexpr std::size_t kTimeFeatures = kTimeFeatureNames.size();
constexpr std::size_t kFewestFitSamples = 20;
constexpr int kNewtonSteps = 20;
// Keeps the weight of a feature that never varies finite.
constexpr double kFitRidge = 1e-3;

struct ChangeExample {
  TimeFeatures features;
  double change;
};

using FeatureMatrix = std::array<TimeFeatures, kTimeFeatures>;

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

// Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix.
TimeFeatures solve_positive_definite(FeatureMatrix matrix, TimeFeatures right) {
  for (std::size_t pivot = 0; pivot < kTimeFeatures; ++pivot) {
    for (std::size_t row = 0; row < kTimeFeatures; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t i = 0; i < kTimeFeatures; ++i) matrix[row][i] -= factor * matrix[pivot][i];
      right[row] -= factor * right[pivot];
    }
  }
  for (std::size_t row = 0; row < kTimeFeatures; ++row) right[row] /= matrix[row][row];
  return right;
}

// One step of Newton's method on the cross-entropy.
void improve_predictor(TimePredictor& predictor, std::span<const ChangeExample> examples) {
  TimeFeatures gradient{};
  FeatureMatrix hessian{};
  for (std::size_t i = 0; i < kTimeFeatures; ++i) {
    gradient[i] = kFitRidge * predictor.weights[i];
    hessian[i][i] = kFitRidge;
  }
  for (const auto& [features, change] : examples) {
    const double predicted = predictor.change(features);
    for (std::size_t i = 0; i < kTimeFeatures; ++i) {
      gradient[i] += (predicted - change) * features[i];
      for (std::size_t j = 0; j < kTimeFeatures; ++j) {
        hessian[i][j] += predicted * (1 - predicted) * features[i] * features[j];
      }
    }
  }
  const TimeFeatures step = solve_positive_definite(hessian, gradient);
  for (std::size_t i = 0; i < kTimeFeatures; ++i) predictor.weights[i] -= step[i];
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
