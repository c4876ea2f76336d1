#include "python/function_backend.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace kiai::python {
namespace {

struct FunctionNet final : backend::LoadedNet {
  FunctionNet(NetFunction called, net::IoShape io, std::optional<go::BoardSize> only_size)
      : LoadedNet(io, only_size), function(std::move(called)) {}

  std::string_view kernels(go::BoardSize /*size*/, int /*boards*/) const override {
    return "python";
  }

  NetFunction function;
  mutable std::mutex mutex;
};

class FunctionBatch final : public backend::HostBatch {
 public:
  explicit FunctionBatch(const backend::BatchShape& shape) : HostBatch(shape) {}

 private:
  void start(const backend::NetHandle& net) override {
    const auto& called = dynamic_cast<const FunctionNet&>(*net);
    const std::span<float> rows(output_row(0).data(), outputs().size());
    const std::scoped_lock lock(called.mutex);
    called.function(*this, rows);
    if (!std::ranges::all_of(rows, [](float output) { return std::isfinite(output); })) {
      throw UsageError("the net gave an output that is NaN or infinite");
    }
  }
};

class FunctionBackend final : public backend::Backend {
 public:
  explicit FunctionBackend(bool is_gpu) : is_gpu_(is_gpu) {}

  backend::BackendInfo info() const override {
    return {
        .name = "python", .device = "a Python function", .is_gpu = is_gpu_, .search_threads = 1};
  }
  backend::NetHandle load(const net::Graph& /*graph*/) override {
    throw std::logic_error("this back end runs no op list");
  }
  std::unique_ptr<backend::Batch> make_batch(const backend::BatchShape& shape) override {
    return std::make_unique<FunctionBatch>(shape);
  }

 private:
  bool is_gpu_;
};

}  // namespace

backend::NetHandle net_of_function(NetFunction function, net::IoShape io,
                                   std::optional<go::BoardSize> only_size) {
  return std::make_shared<FunctionNet>(std::move(function), io, only_size);
}

backend::Backend& function_backend(bool poses_as_gpu) {
  static FunctionBackend like_gpu(/*is_gpu=*/true);
  static FunctionBackend like_cpu(/*is_gpu=*/false);
  return poses_as_gpu ? like_gpu : like_cpu;
}

}  // namespace kiai::python
