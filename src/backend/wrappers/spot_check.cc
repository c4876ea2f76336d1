#include "backend/wrappers/spot_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/reference/reference_backend.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "net/model/lowering.h"

namespace kiai::backend {
namespace {

constexpr double kRestPerSecondOfWork = 50;
constexpr double kShortestRest = 0.2;  // In seconds.

// On real nets fp16 is off by about 0.002 of the row's largest output.
bool is_close(std::span<const float> actual, std::span<const float> expected) {
  float scale = 1;
  for (const float value : expected) scale = std::max(scale, std::fabs(value));
  return std::ranges::equal(actual, expected, [&](float ours, float theirs) {
    return std::fabs(ours - theirs) <= 0.05F * scale;
  });
}

// At a few points INT8 is off by a quarter of the row's largest output, so the row is judged as a
// whole.
bool is_close_for_int8(std::span<const float> actual, std::span<const float> expected) {
  double error = 0;
  double size = 1;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    error += std::pow(actual[i] - expected[i], 2);
    size += std::pow(expected[i], 2);
  }
  return std::sqrt(error / size) < 0.5;
}

void test_random_net(Backend& backend, const net::NetShape& shape) {
  constexpr go::BoardSize kSize{4, 3};
  Random random(1);
  const net::Graph graph = net::random_net(shape, 1);
  const auto batch = backend.make_batch({kSize, graph.io_shape(), 2});
  while (batch->room() > 0) {
    const net::NetInput input = batch->add();
    for (std::uint32_t& planes : input.points) {
      planes = random.next() >> (64 - graph.shape(net::kPlanesTensor).channels);
    }
    for (float& global : input.globals) global = random.normal();
  }
  batch->submit(backend.load(graph));
  batch->wait();
  for (int i = 0; i < batch->size(); ++i) {
    if (!is_close(batch->output(i), *evaluate_reference(graph, kSize, batch->input(i)))) {
      throw wrong_answers_from(backend.info().device);
    }
  }
}

}  // namespace

Error wrong_answers_from(std::string_view device) {
  return Error(fmt::format(
      "the {} gives wrong answers; the card may be faulty, overclocked or too hot, or its driver "
      "broken. --backend cpu does without it",
      device));
}

void run_self_test(Backend& backend) {
  // Back ends have other kernels for narrow nets than for wide ones.
  for (const int channels : {16, 72}) test_random_net(backend, {1, channels});
}

void run_transformer_self_test(Backend& backend) {
  test_random_net(
      backend,
      {.blocks = 1, .channels = 32, .block_kinds = {*net::find_block_kind("transformer")}});
}

SpotChecker::SpotChecker() : thread_([this](const std::stop_token& stop) { work(stop); }) {}

void SpotChecker::offer(const std::shared_ptr<const net::Graph>& graph, const Batch& batch,
                        bool is_int8, const Alarm& alarm) {
  // The plain read comes first, so that busy threads do not fight over the cache line.
  if (!wants_sample_ || !wants_sample_.exchange(false)) return;

  const int row = static_cast<int>(derive_seed(1, samples_checked_) % batch.size());
  const auto copy = []<class T>(std::span<T> values) {
    return std::vector<std::remove_const_t<T>>(values.begin(), values.end());
  };
  const std::scoped_lock lock(mutex_);
  sample_ = {graph,
             batch.shape().size,
             copy(batch.input(row).points),
             copy(batch.input(row).globals),
             copy(batch.output(row)),
             is_int8,
             alarm};
  has_sample_.notify_one();
}

void SpotChecker::check(Sample& sample, const std::stop_token& stop) {
  std::optional<std::vector<float>> expected;
  try {
    expected =
        evaluate_reference(*sample.graph, sample.size, {sample.points, sample.globals}, stop);
  } catch (const std::bad_alloc&) {
    return;  // No reason to end a game; a later sample may find room.
  }
  if (!expected) return;
  if (!(sample.is_int8 ? is_close_for_int8 : is_close)(sample.outputs, *expected)) {
    *sample.alarm = true;
  }
  ++samples_checked_;
}

void SpotChecker::work(const std::stop_token& stop) {
  lower_thread_priority();
  std::unique_lock lock(mutex_);
  while (has_sample_.wait(lock, stop, [&] { return sample_.has_value(); })) {
    Sample sample = *std::exchange(sample_, std::nullopt);
    lock.unlock();
    const double start = thread_seconds();
    check(sample, stop);
    lock.lock();
    const Seconds rest(std::max(kShortestRest, kRestPerSecondOfWork * (thread_seconds() - start)));
    has_sample_.wait_for(lock, stop, rest, [] { return false; });
    wants_sample_ = true;
  }
}

}  // namespace kiai::backend
