#include "train/loop/export_check.h"

#include <fmt/format.h>

#include <cmath>

#include "backend/cpu/cpu_backend.h"
#include "backend/measure/accuracy.h"
#include "base/error.h"
#include "base/random.h"

namespace kiai::train {
namespace {

constexpr int kPositions = 4;
constexpr double kMaxRelativeError = 0.01;

}  // namespace

void check_export(const net::Graph& exported, const Learner& learner, go::BoardSize size,
                  const net::Codec& codec) {
  const std::unique_ptr<backend::Backend> backend = backend::make_cpu_backend();
  const backend::NetHandle net = backend->load(exported);
  const auto batch = backend->make_batch({size, net->io(), kPositions});
  Random random(1);
  go::Position position(size, {});
  go::MoveBuffer buffer;
  while (batch->room() > 0) {
    for (int i = 0; i <= size.area() / 6; ++i) {
      const std::span<const go::Move> legal = position.legal_moves(buffer);
      position.play(legal[random.below(static_cast<int>(legal.size()))]);
    }
    backend::add_position(*batch, position, codec);
  }
  batch->submit(net);
  batch->wait();

  const std::vector<float> trainers = learner.evaluate(*batch);
  auto expected = trainers.begin();
  double squared_error = 0;
  double squared_size = 1;  // An untrained net's outputs are all zero.
  for (int i = 0; i < batch->size(); ++i) {
    for (const double actual : batch->output(i)) {
      squared_error += (actual - *expected) * (actual - *expected);
      squared_size += *expected * *expected;
      ++expected;
    }
  }
  const double error = std::sqrt(squared_error / squared_size);
  if (!(error <= kMaxRelativeError)) {
    throw Error(fmt::format(
        "the exported net differs from the trainer's by {:.1f}%, so it was not saved. The last "
        "checkpoint is intact; please report this as a bug",
        100 * error));
  }
}

}  // namespace kiai::train
