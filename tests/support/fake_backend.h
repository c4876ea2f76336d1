// A back end that answers with a function instead of running a net.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <utility>

#include "backend/backend.h"
#include "net/native_codec.h"

namespace kiai::test {

class FakeBackend final : public Backend {
 public:
  // Fills in a row of zeros. It runs on whichever thread submits the batch.
  using Answer = std::function<void(NetInput input, std::span<float> row)>;

  explicit FakeBackend(Answer answer = [](NetInput /*input*/, std::span<float> /*row*/) {})
      : answer_(std::move(answer)) {}

  BackendInfo info() const override { return facts; }
  NetHandle load(const Graph& graph) override { return std::make_shared<LoadedNet>(graph); }
  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<FakeBatch>(shape, *this);
  }

  int evaluations() const { return evaluations_; }

  BackendInfo facts{.name = "fake", .device = "none"};

 private:
  class FakeBatch final : public HostBatch {
   public:
    FakeBatch(const BatchShape& shape, FakeBackend& owner) : HostBatch(shape), owner_(owner) {}

   private:
    void start(const NetHandle& /*net*/) override {
      for (int i = 0; i < size(); ++i) {
        std::ranges::fill(output_row(i), 0.0F);
        owner_.answer_(input(i), output_row(i));
        ++owner_.evaluations_;
      }
    }

    FakeBackend& owner_;
  };

  Answer answer_;
  std::atomic<int> evaluations_ = 0;
};

// A net with the inputs and outputs of net/native_codec.h, for a FakeBackend.
inline NetHandle fake_net() { return std::make_shared<LoadedNet>(native::kIoShape); }

}  // namespace kiai::test
