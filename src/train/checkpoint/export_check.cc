#include "train/checkpoint/export_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <vector>

#include "backend/factory.h"
#include "backend/measure/accuracy.h"
#include "base/error.h"
#include "base/random.h"

namespace kiai::train {
namespace {

constexpr int kProbePositions = 4;
constexpr double kMostExportError = 0.01;
constexpr double kMostSummingError = 0.001;

// Always the same positions, of random games.
std::unique_ptr<backend::Batch> evaluate_probes(const backend::Model& model, go::BoardSize size,
                                                const net::Codec& codec, int positions) {
  std::unique_ptr<backend::Batch> batch =
      model.backend->make_batch({size, model.net->io(), positions});
  Random random(1);
  go::Position position(size, {});
  go::MoveBuffer buffer;
  while (batch->room() > 0) {
    if (position.move_count() > size.area()) position = go::Position(size, {});
    // Some more moves or fewer, so that both colours have their turns.
    for (int moves = size.area() / 6 + random.below(2); moves >= 0; --moves) {
      const std::span<const go::Move> legal = position.legal_moves(buffer);
      position.play(legal[random.below(static_cast<int>(legal.size()))]);
    }
    backend::add_position(*batch, position, codec);
  }
  batch->submit(model.net);
  batch->wait();
  return batch;
}

// A net's outputs on the CPU back end.
struct Probe {
  Probe(const net::Graph& graph, go::BoardSize size, const net::Codec& codec) {
    batch = evaluate_probes({cpu.get(), cpu->load(graph)}, size, codec, kProbePositions);
    for (int i = 0; i < batch->size(); ++i) {
      std::ranges::copy(batch->output(i), std::back_inserter(outputs));
    }
  }

  double relative_error(const std::vector<float>& expected) const {
    double squared_error = 0;
    double squared_size = 1;  // An untrained net's outputs are all zero.
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      squared_error += std::pow(outputs[i] - expected.at(i), 2);
      squared_size += std::pow(expected[i], 2);
    }
    return std::sqrt(squared_error / squared_size);
  }

  std::unique_ptr<backend::Backend> cpu =
      backend::make_backend({.kind = backend::BackendKind::kCpu});
  std::unique_ptr<backend::Batch> batch;
  std::vector<float> outputs;
};

}  // namespace

void check_export(const net::Graph& exported, const Learner& learner, go::BoardSize size,
                  const net::Codec& codec) {
  const Probe probe(exported, size, codec);
  const double error = probe.relative_error(learner.evaluate(*probe.batch));
  if (!(error <= kMostExportError)) {
    throw Error(fmt::format(
        "the exported net differs from the trainer's by {:.1f}%, so it was not saved. The last "
        "checkpoint is intact; please report this as a bug",
        100 * error));
  }
}

bool gives_finite_outputs(const backend::Model& model, go::BoardSize size, int positions) {
  const auto batch = evaluate_probes(model, size, *model.codec, positions);
  const auto is_finite = [](float output) { return std::isfinite(output); };
  for (int i = 0; i < positions; ++i) {
    if (!std::ranges::all_of(batch->output(i), is_finite)) return false;
  }
  return true;
}

bool give_same_outputs(const net::Graph& one, const net::Graph& other, go::BoardSize size,
                       const net::Codec& codec) {
  return Probe(one, size, codec).relative_error(Probe(other, size, codec).outputs) <=
         kMostSummingError;
}

}  // namespace kiai::train
