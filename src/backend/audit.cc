#include "backend/audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/reference/reference_backend.h"
#include "base/error.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "base/system.h"
#include "net/lowering.h"

namespace kiai {
namespace {

// Of the row's largest output. Rounding to fp16 costs a few thousandths.
constexpr float kAuditTolerance = 0.05F;
constexpr double kRestPerSecondOfWork = 50;
constexpr double kShortestRest = 0.2;

bool is_close(std::span<const float> actual, std::span<const float> expected) {
  float scale = 1;
  for (const float value : expected) scale = std::max(scale, std::fabs(value));
  return std::ranges::equal(actual, expected, [&](float ours, float theirs) {
    return std::fabs(ours - theirs) <= kAuditTolerance * scale;
  });
}

Error wrong_answers(std::string_view device) {
  return Error(fmt::format(
      "the {} gives wrong answers; the card may be faulty, overclocked or too hot, or its driver "
      "broken. --backend cpu does without it",
      device));
}

}  // namespace

void audit_at_start(Backend& backend) {
  constexpr BoardSize kSize{4, 3};
  Random random(1);
  // Back ends have other kernels for narrow nets than for wide ones.
  for (const int channels : {16, 72}) {
    const Graph graph = random_net({1, channels}, 1);
    const auto batch = backend.make_batch({kSize, graph.io_shape(), 2});
    while (batch->room() > 0) {
      const NetInput input = batch->add();
      for (std::uint32_t& planes : input.points) {
        planes = random.next() >> (64 - graph.shape(kPlanesTensor).channels);
      }
      for (float& global : input.globals) global = random.normal();
    }
    batch->submit(backend.load(graph));
    batch->wait();
    for (int i = 0; i < batch->size(); ++i) {
      if (!is_close(batch->output(i), *evaluate_plainly(graph, kSize, batch->input(i)))) {
        throw wrong_answers(backend.info().device);
      }
    }
  }
}

Auditor::Auditor(std::string device)
    : device_(std::move(device)), thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Auditor::observe(const std::shared_ptr<const Graph>& graph, const Batch& batch) {
  if (has_failed_) throw wrong_answers(device_);
  // A row ends with the value head, whose pooling spreads an overflow anywhere in the trunk.
  for (int i = 0; i < batch.size(); ++i) {
    if (std::isfinite(batch.output(i).back())) continue;
    throw Error(fmt::format(
        "the {} gave an answer that is no number; either this net overflows fp16 or the card is "
        "faulty. --backend cpu runs it in fp32",
        device_));
  }
  if (!wants_sample_ || !wants_sample_.exchange(false)) return;

  const int row = static_cast<int>(derive_seed(1, samples_passed_) % batch.size());
  const auto copy = []<class T>(std::span<T> values) {
    return std::vector<std::remove_const_t<T>>(values.begin(), values.end());
  };
  const std::scoped_lock lock(mutex_);
  sample_ = {graph, batch.shape().size, copy(batch.input(row).points),
             copy(batch.input(row).globals), copy(batch.output(row))};
  has_sample_.notify_one();
}

void Auditor::work(const std::stop_token& stop) {
  lower_thread_priority();
  std::unique_lock lock(mutex_);
  while (has_sample_.wait(lock, stop, [&] { return sample_.has_value(); })) {
    Sample sample = *std::exchange(sample_, std::nullopt);
    lock.unlock();
    const Stopwatch clock;
    const auto expected =
        evaluate_plainly(*sample.graph, sample.size, {sample.points, sample.globals}, stop);
    if (!expected) return;
    if (!is_close(sample.outputs, *expected)) {
      has_failed_ = true;
      return;
    }
    ++samples_passed_;
    lock.lock();
    const Seconds rest(std::max(kShortestRest, kRestPerSecondOfWork * clock.seconds()));
    has_sample_.wait_for(lock, stop, rest, [] { return false; });
    wants_sample_ = true;
  }
}

}  // namespace kiai
