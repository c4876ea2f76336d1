#include "backend/measure/calibration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/measure/accuracy.h"
#include "backend/measure/sample_positions.h"
#include "base/log.h"

namespace kiai::backend {
namespace {

constexpr int kNarrowestInt8 = 64;  // Narrower layers are limited by memory, not by arithmetic.

// See net::Pool.
constexpr int kMeansRun = 0;
constexpr int kMaximaRun = 2;

net::Activation activation_of(const net::Op* op) {
  if (const auto* conv = std::get_if<net::Conv>(op)) return conv->activation;
  if (const auto* affine = std::get_if<net::Affine>(op)) return affine->activation;
  return net::Activation::kIdentity;
}

// A layer that picks one of the three runs out of a Pool, since only a Conv can be an output.
net::Conv pick_run(net::TensorId pooled, int channels, int run) {
  net::Conv pick{pooled, 1, std::vector<float>(3 * channels * channels),
                 std::vector<float>(channels)};
  for (int i = 0; i < channels; ++i) pick.weights[(3 * i + run) * channels + i] = 1;
  return pick;
}

bool is_transformers_norm(const net::Op* op) {
  const auto* norm = std::get_if<net::RmsNorm>(op);
  return norm != nullptr && !norm->whole_board && norm->activation == net::Activation::kIdentity;
}

double mean_error(Backend& backend, const NetHandle& wide, const NetHandle& narrow,
                  std::span<const go::Position> positions, const net::Codec& codec) {
  const OutputRows expected = evaluate_positions(backend, wide, positions, codec);
  double error = 0;
  // An idle card may take other kernels than a busy one.
  for (const int concurrency : {kBatchesOfABusyCard, 1}) {
    const OutputRows actual = evaluate_positions(backend, narrow, positions, codec, concurrency);
    for (const auto kind : {&Deviation::policy, &Deviation::win_rate}) {
      error = std::max(error, measure_spread(kind, positions, actual, expected, codec).mean);
    }
    if (!backend.info().is_gpu) break;
  }
  return error;
}

}  // namespace

// The probe is the net with each channel's maximum or mean as its outputs. It cannot see minima, so
// a 3x3 convolution is a candidate for INT8 only if an activation bounds its input from below.
RangeFinder::RangeFinder(Backend& backend, const net::Graph& graph) {
  constexpr float kLeastMishOrSilu = 0.31F;  // Mish has its minimum at -0.309, and SiLU at -0.278.
  const bool takes_means = backend.info().has_int8_transformers;
  net::Graph probe(graph.shape(net::kPlanesTensor).channels,
                   graph.shape(net::kGlobalsTensor).channels);
  for (const net::Op& op : graph.ops()) {
    probe.add(op);
    const auto* conv = std::get_if<net::Conv>(&op);
    const bool is_pool = std::holds_alternative<net::Pool>(op);
    if (conv == nullptr && !is_pool) continue;
    const net::TensorId read = net::operands_of(op).front();
    const int channels = graph.shape(read).channels;
    if (channels < kNarrowestInt8 || 3 * channels > net::Graph::kMaxChannels) continue;
    const net::Op* input = graph.maker_of(read);
    const net::Activation activation = activation_of(input);
    // CUDA's tower kernel also pools in INT8.
    if (is_pool ? activation == net::Activation::kRelu
                : conv->kernel == 3 && activation != net::Activation::kIdentity) {
      largest_[read].assign(channels, activation == net::Activation::kRelu ? 0 : kLeastMishOrSilu);
    } else if (!is_pool && conv->kernel == 1 && takes_means && is_transformers_norm(input)) {
      sums_[read].resize(channels);
    }
  }
  const std::size_t tensors = largest_.size() + sums_.size();
  if (tensors == 0 || graph.ops().size() + 2 * tensors > net::Graph::kMaxOps) return;
  const auto add_output = [&](net::TensorId tensor, int run) {
    probe.add_output(
        probe.add(pick_run(probe.add(net::Pool{tensor}), graph.shape(tensor).channels, run)));
  };
  for (const auto& [tensor, largest] : largest_) add_output(tensor, kMaximaRun);
  for (const auto& [tensor, sums] : sums_) add_output(tensor, kMeansRun);
  for (const net::TensorId output : graph.outputs()) probe.add_output(output);
  probe_ = backend.load(probe);
}

void RangeFinder::include(const Batch& batch, int rows) {
  for (int row = 0; row < rows; ++row) {
    auto next = batch.output(row).begin();
    for (auto& [tensor, largest] : largest_) {
      for (float& value : largest) value = std::max(value, *next++);
    }
    for (auto& [tensor, sums] : sums_) {
      for (float& sum : sums) sum += *next++;
    }
  }
  positions_ += rows;
}

// Other positions give larger values, even in a channel that was always zero on these. So every
// range gets headroom and a floor.
Int8Fit RangeFinder::fit() const {
  constexpr float kHeadroom = 1.2F;
  constexpr float kLeastShareOfMean = 0.25F;
  Int8Fit fit{largest_, sums_};
  for (auto& [tensor, by_channel] : fit.ranges) {
    float mean = 1e-6F;
    for (const float range : by_channel) mean += range / static_cast<float>(by_channel.size());
    for (float& range : by_channel) range = kHeadroom * std::max(range, kLeastShareOfMean * mean);
  }
  for (auto& [tensor, by_channel] : fit.means) {
    for (float& mean : by_channel) mean /= static_cast<float>(positions_);
  }
  return fit;
}

NetHandle load_calibrated(Backend& backend, const net::Net& net, std::vector<go::BoardSize> sizes) {
  NetHandle wide = backend.load(net.graph);
  const std::string_view usual = name_of(backend.info().usual_precision());
  const auto without_gain = [&] {
    log_line(fmt::format("Using {}, because no layer of this net gains from INT8", usual));
    return wide;
  };
  RangeFinder finder(backend, net.graph);
  if (!finder.probe()) return without_gain();
  if (const auto only = net.codec->traits().only_size) sizes = {*only};

  std::vector<std::vector<go::Position>> held_out;
  for (const go::BoardSize size : sizes) {
    std::vector<go::Position>& positions = held_out.emplace_back(
        sample_positions(backend, wide, size, kPositionsToFit + kPositionsToCheck, 1, *net.codec));
    const auto batch = backend.make_batch({size, finder.probe()->io(), kPositionsToFit});
    for (; batch->room() > 0; positions.pop_back())
      add_position(*batch, positions.back(), *net.codec);
    batch->submit(finder.probe());
    batch->wait();
    finder.include(*batch);
  }

  NetHandle narrow = backend.load_int8(net.graph, finder.fit());
  if (!narrow->is_int8()) return without_gain();
  for (const std::vector<go::Position>& positions : held_out) {
    const double error = mean_error(backend, wide, narrow, positions, *net.codec);
    if (error < kMostMeanError) continue;
    log_line(fmt::format("Using {}, because INT8 moves this net's answers by {:.3f} on average",
                         usual, error));
    return wide;
  }
  return narrow;
}

Model load_for_boards(Backend& backend, const net::Net& net, std::string name,
                      std::vector<go::BoardSize> int8_sizes) {
  NetHandle loaded = backend.info().wants_int8 && !int8_sizes.empty()
                         ? load_calibrated(backend, net, std::move(int8_sizes))
                         : backend.load(net.graph);
  return {&backend, std::move(loaded), net.codec, std::move(name)};
}

}  // namespace kiai::backend
