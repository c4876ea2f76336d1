#include "browser/pausing.h"

#include <atomic>
#include <utility>

namespace kiai::browser {
namespace {

std::atomic<bool> paused = false;

class PausingBatch final : public backend::WrappedBatch {
 public:
  explicit PausingBatch(std::unique_ptr<Batch> inner) : WrappedBatch(std::move(inner)) {}

 private:
  void start(const backend::NetHandle& net) override {
    paused.wait(true);
    submit_inner(net);
  }
};

class PausingBackend final : public backend::Backend {
 public:
  explicit PausingBackend(std::unique_ptr<Backend> inner) : inner_(std::move(inner)) {}

  backend::BackendInfo info() const override { return inner_->info(); }
  backend::NetHandle load(const net::Graph& graph) override { return inner_->load(graph); }
  std::unique_ptr<backend::Batch> make_batch(const backend::BatchShape& shape) override {
    return std::make_unique<PausingBatch>(inner_->make_batch(shape));
  }

 private:
  std::unique_ptr<Backend> inner_;
};

}  // namespace

std::unique_ptr<backend::Backend> with_pausing(std::unique_ptr<backend::Backend> inner) {
  return std::make_unique<PausingBackend>(std::move(inner));
}

void set_paused(bool is_paused) {
  if (paused.exchange(is_paused)) paused.notify_all();
}

}  // namespace kiai::browser
