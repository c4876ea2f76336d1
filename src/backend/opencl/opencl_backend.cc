#include "backend/opencl/opencl_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "backend/opencl/runner.h"
#include "backend/wrappers/spot_check.h"
#include "base/log.h"

namespace kiai::backend {
namespace opencl {
namespace {

// A batch is dozens of calls into the driver, which takes them one at a time. More threads only
// make the batches smaller.
constexpr int kSearchThreads = 2;

class OpenClBatch final : public Batch {
 public:
  OpenClBatch(const Device& device, const BatchShape& shape)
      : Batch(shape),
        device_(device),
        queue_(device),
        points_(device, queue_, bytes_of(shape.capacity, shape.size.area())),
        globals_(device, queue_, bytes_of(shape.capacity, shape.io.globals)),
        outputs_(device, queue_, bytes_of(shape.capacity, shape.output_floats())) {
    use_buffers(
        {points_.on_host<std::uint32_t>(), globals_.on_host<float>(), outputs_.on_host<float>()});
  }

 private:
  static std::size_t bytes_of(int boards, int words) { return sizeof(float) * boards * words; }

  void start(const NetHandle& handle) override {
    if (handle != net_) {
      net_ = nullptr;  // In case the runner cannot be made.
      auto net = std::dynamic_pointer_cast<const DeviceNet>(handle);
      runner_.emplace(device_, queue_, *net, shape());
      net_ = std::move(net);
    }
    points_.send(bytes_of(size(), shape().size.area()));
    globals_.send(bytes_of(size(), shape().io.globals));
    runner_->enqueue({points_.on_device(), globals_.on_device(), outputs_.on_device()}, size());
    outputs_.fetch(bytes_of(size(), shape().output_floats()));
    queue_.flush();
  }

  void start_again(const NetHandle& net) override { start(net); }

  void finish() override { queue_.wait(); }

  const Device& device_;
  Queue queue_;
  std::shared_ptr<const DeviceNet> net_;  // That the runner refers to.
  std::optional<Runner> runner_;
  Mirrored points_;
  Mirrored globals_;
  Mirrored outputs_;
};

TileChoice tiles_in(const BackendConfig& config, const Device& device) {
  if (config.tile.empty()) return tiles_for(device);
  const Tile tile = tile_named(config.tile);
  if (tile.is_mma && !device.is_fp16()) {
    throw UsageError(fmt::format("the tile {} needs --precision fp16", config.tile));
  }
  return {tile, tile};
}

BackendInfo info_of(const Device& device) {
  return {.name = "opencl",
          .device = device.properties().name,
          .is_gpu = device.properties().is_gpu,
          .is_fp16 = device.is_fp16(),
          .search_threads = kSearchThreads};
}

// What a self-test runs on. Its batch is too small for a large tile, unless that is the only one.
class OneTileBackend final : public Backend {
 public:
  OneTileBackend(const Device& device, const Tile& tile) : device_(device), tile_(tile) {}

  BackendInfo info() const override { return info_of(device_); }

  NetHandle load(const net::Graph& graph) override {
    return std::make_shared<DeviceNet>(device_, graph, TileChoice{tile_, tile_});
  }

  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<OpenClBatch>(device_, shape);
  }

 private:
  const Device& device_;
  Tile tile_;
};

class OpenClBackend final : public Backend {
 public:
  OpenClBackend(int number, const BackendConfig& config)
      : device_(open_device(number, config.precision)),
        is_tile_forced_(!config.tile.empty()),
        tiles_(tiles_that_pass(tiles_in(config, device_), run_self_test)) {}

  BackendInfo info() const override { return info_of(device_); }

  NetHandle load(const net::Graph& graph) override {
    require_opencl_support(graph);
    return std::make_shared<DeviceNet>(device_, graph, tiles_for_net(graph));
  }

  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<OpenClBatch>(device_, shape);
  }

 private:
  using SelfTest = void (*)(Backend&);

  // On tensor cores a transformer's ops have kernels of their own, which other nets need not wait
  // for.
  TileChoice tiles_for_net(const net::Graph& graph) {
    const auto has_own_kernel = [](const net::Op& op) {
      return std::holds_alternative<net::Attention>(op) ||
             std::holds_alternative<net::RmsNorm>(op) || std::holds_alternative<net::Multiply>(op);
    };
    if (!tiles_.small.is_mma || std::ranges::none_of(graph.ops(), has_own_kernel)) return tiles_;
    const std::scoped_lock lock(mutex_);
    if (!transformer_tiles_)
      transformer_tiles_ = tiles_that_pass(tiles_, run_transformer_self_test);
    return *transformer_tiles_;
  }

  TileChoice tiles_that_pass(TileChoice wanted, SelfTest test) const {
    try {
      return largest_that_pass(wanted, test);
    } catch (const Error& error) {
      if (!wanted.small.is_mma || is_tile_forced_) throw;
      log_line(fmt::format("Using no tensor cores, because with them {}", error.what()));
      return largest_that_pass(plain_tiles(device_), run_self_test);
    }
  }

  TileChoice largest_that_pass(TileChoice wanted, SelfTest test) const {
    const auto test_tile = [&](const Tile& tile) {
      OneTileBackend tested(device_, tile);
      test(tested);
    };
    test_tile(wanted.small);
    try {
      if (wanted.large.name() != wanted.small.name()) test_tile(wanted.large);
      return wanted;
    } catch (const Error& error) {
      log_line(fmt::format("Using only small tiles, because with large ones {}", error.what()));
      return {wanted.small, wanted.small};
    }
  }

  Device device_;
  bool is_tile_forced_;
  TileChoice tiles_;
  std::mutex mutex_;
  std::optional<TileChoice> transformer_tiles_;
};

}  // namespace
}  // namespace opencl

std::vector<OpenClDeviceInfo> opencl_devices() {
  std::vector<OpenClDeviceInfo> devices;
  for (const opencl::DeviceProperties& properties : opencl::list_devices()) {
    devices.push_back(
        {properties.name, properties.is_gpu, properties.is_nvidia, properties.listed_as});
  }
  return devices;
}

std::unique_ptr<Backend> make_opencl_backend(const BackendConfig& config, int device) {
  return std::make_unique<opencl::OpenClBackend>(device, config);
}

}  // namespace kiai::backend
