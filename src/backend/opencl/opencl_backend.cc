#include "backend/opencl/opencl_backend.h"

#include <fmt/format.h>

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
  OpenClBatch(const Device& device, const TileChoice& tiles, const BatchShape& shape)
      : Batch(shape),
        device_(device),
        tiles_(tiles),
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
      runner_.emplace(device_, queue_, *net, tiles_, shape());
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
  const TileChoice& tiles_;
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

class OpenClBackend final : public Backend {
 public:
  OpenClBackend(int number, const BackendConfig& config)
      : device_(open_device(number, config.precision)), tiles_(tiles_in(config, device_)) {
    try {
      adopt_tiles(tiles_);
    } catch (const Error& error) {
      if (!tiles_.small.is_mma || !config.tile.empty()) throw;
      log_line(fmt::format("Using no tensor cores, because with them {}", error.what()));
      adopt_tiles(plain_tiles(device_));
    }
  }

  BackendInfo info() const override {
    return {.name = "opencl",
            .device = device_.properties().name,
            .is_gpu = device_.properties().is_gpu,
            .is_fp16 = device_.is_fp16(),
            .search_threads = kSearchThreads};
  }

  NetHandle load(const net::Graph& graph) override {
    require_opencl_support(graph);
    return std::make_shared<DeviceNet>(device_, graph);
  }

  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<OpenClBatch>(device_, tiles_, shape);
  }

 private:
  void adopt_tiles(TileChoice wanted) {
    test_tile(wanted.small);
    try {
      if (wanted.large.name() != wanted.small.name()) test_tile(wanted.large);
      tiles_ = wanted;
    } catch (const Error& error) {
      log_line(fmt::format("Using only small tiles, because with large ones {}", error.what()));
      tiles_ = {wanted.small, wanted.small};
    }
  }

  // The self-test's batch is too small for the large tile, so each tile is forced in turn.
  void test_tile(const Tile& tile) {
    tiles_ = {tile, tile};
    run_self_test(*this);
    if (tile.is_mma) run_transformer_self_test(*this);
  }

  Device device_;
  TileChoice tiles_;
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
