// A back end that answers with a function instead of running a net.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <utility>

#include "backend/backend.h"
#include "net/inputs/native_codec.h"

namespace kiai::test {

class FakeBackend final : public backend::Backend {
 public:
  // Fills in a row of zeros. It runs on whichever thread submits the batch.
  using Answer = std::function<void(net::NetInput input, std::span<float> row)>;

  explicit FakeBackend(Answer answer = [](net::NetInput /*input*/, std::span<float> /*row*/) {})
      : answer_(std::move(answer)) {}

  backend::BackendInfo info() const override { return facts; }
  backend::NetHandle load(const net::Graph& graph) override {
    return std::make_shared<backend::LoadedNet>(graph);
  }
  std::unique_ptr<backend::Batch> make_batch(const backend::BatchShape& shape) override {
    return std::make_unique<FakeBatch>(shape, *this);
  }

  int evaluations() const { return evaluations_; }

  backend::BackendInfo facts{.name = "fake", .device = "none"};

 private:
  class FakeBatch final : public backend::HostBatch {
   public:
    FakeBatch(const backend::BatchShape& shape, FakeBackend& owner)
        : backend::HostBatch(shape), owner_(owner) {}

   private:
    void start(const backend::NetHandle& /*net*/) override {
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

// A net with the inputs and outputs of net/inputs/native_codec.h, for a FakeBackend.
inline backend::NetHandle fake_net() {
  return std::make_shared<backend::LoadedNet>(net::native::kIoShape);
}

}  // namespace kiai::test
