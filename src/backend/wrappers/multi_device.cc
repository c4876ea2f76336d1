#include "backend/wrappers/multi_device.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/numeric.h"

namespace kiai::backend {
namespace {

struct MultiDeviceNet final : LoadedNet {
  using LoadedNet::LoadedNet;

  std::string_view kernels(go::BoardSize size, int boards) const override {
    return by_device[0]->kernels(size, boards);
  }
  bool is_int8() const override { return by_device[0]->is_int8(); }
  std::shared_ptr<const net::Graph> graph() const override { return by_device[0]->graph(); }

  std::vector<NetHandle> by_device;
};

struct NumberedDevice {
  std::unique_ptr<Backend> backend;
  // Each of the device's batches holds a copy, so use_count() counts them.
  std::shared_ptr<const std::size_t> index;
};

class MultiDeviceBatch final : public WrappedBatch {
 public:
  MultiDeviceBatch(const NumberedDevice& device, const BatchShape& shape)
      : WrappedBatch(device.backend->make_batch(shape)), device_(device.index) {}

 private:
  void start(const NetHandle& net) override {
    submit_inner(dynamic_cast<const MultiDeviceNet&>(*net).by_device[*device_]);
  }

  std::shared_ptr<const std::size_t> device_;
};

class MultiDeviceBackend final : public Backend {
 public:
  explicit MultiDeviceBackend(std::vector<std::unique_ptr<Backend>> backends) {
    for (auto& backend : backends) {
      devices_.push_back({std::move(backend), std::make_shared<std::size_t>(devices_.size())});
    }
  }

  BackendInfo info() const override {
    BackendInfo info = devices_.front().backend->info();
    for (const NumberedDevice& device : std::span(devices_).subspan(1)) {
      info.device += ", " + device.backend->info().device;
    }
    info.devices = static_cast<int>(devices_.size());
    return info;
  }

  NetHandle load(const net::Graph& graph) override { return load_int8(graph, {}); }

  NetHandle load_int8(const net::Graph& graph, const Int8Fit& fit) override {
    auto net = std::make_shared<MultiDeviceNet>(graph);
    for (const NumberedDevice& device : devices_) {
      net->by_device.push_back(device.backend->load_int8(graph, fit));
    }
    return net;
  }

  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    BatchShape on_one = shape;
    on_one.concurrency = ceil_div(shape.concurrency, static_cast<int>(devices_.size()));
    const std::scoped_lock lock(mutex_);
    const NumberedDevice& idlest = *std::ranges::min_element(
        devices_, {}, [](const NumberedDevice& device) { return device.index.use_count(); });
    return std::make_unique<MultiDeviceBatch>(idlest, on_one);
  }

 private:
  std::mutex mutex_;
  std::vector<NumberedDevice> devices_;
};

}  // namespace

std::unique_ptr<Backend> combine_devices(std::vector<std::unique_ptr<Backend>> devices) {
  if (devices.size() == 1) return std::move(devices.front());
  return std::make_unique<MultiDeviceBackend>(std::move(devices));
}

}  // namespace kiai::backend
