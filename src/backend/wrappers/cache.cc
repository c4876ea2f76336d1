#include "backend/wrappers/cache.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <mutex>
#include <string_view>
#include <utility>

#include "base/io/bytes.h"
#include "base/numeric.h"
#include "base/random.h"

namespace kiai::backend {
namespace {

// A ring buffer of output rows of any width, with a hash table that points into it. The ring is not
// initialised, so it takes memory from the system only as it fills.
class CacheShard {
 public:
  explicit CacheShard(std::size_t floats)
      : floats_(floats), ring_(std::make_unique_for_overwrite<float[]>(floats)) {}

  bool find(std::uint64_t key, std::span<float> row) {
    const std::scoped_lock lock(mutex_);
    const Slot slot = slot_of(key);
    if (slot.key != key || written_ - slot.start > floats_) return false;
    std::copy_n(&ring_[slot.start % floats_], row.size(), row.begin());
    return true;
  }

  void insert(std::uint64_t key, std::span<const float> row) {
    if (row.size() > floats_) return;
    const std::scoped_lock lock(mutex_);
    if (written_ % floats_ + row.size() > floats_) written_ = round_up(written_, floats_);
    slot_of(key) = {key, written_};
    std::ranges::copy(row, &ring_[written_ % floats_]);
    written_ += row.size();
  }

 private:
  static constexpr std::uint64_t kFloatsPerSlot = 64;

  struct Slot {
    std::uint64_t key = 0;  // 0 marks a free slot.
    std::uint64_t start = 0;
  };

  Slot& slot_of(std::uint64_t key) {
    slots_.resize(floats_ / kFloatsPerSlot + 1);
    return slots_[(key >> 32) % slots_.size()];
  }

  std::mutex mutex_;
  std::uint64_t floats_;
  std::uint64_t written_ = 0;
  std::unique_ptr<float[]> ring_;
  std::vector<Slot> slots_;
};

class ShardedCache {
 public:
  explicit ShardedCache(std::size_t max_bytes) {
    const std::size_t count = std::clamp<std::size_t>(max_bytes >> 20, 1, 64);
    for (std::size_t i = 0; i < count; ++i) shards_.emplace_back(max_bytes / count / sizeof(float));
  }

  CacheShard& shard_of(std::uint64_t key) { return shards_[key % shards_.size()]; }

 private:
  std::deque<CacheShard> shards_;
};

class CachedBatch final : public HostBatch {
 public:
  CachedBatch(std::unique_ptr<Batch> misses, ShardedCache& table)
      : HostBatch(misses->shape()), misses_(std::move(misses)), table_(table) {}

 private:
  struct Miss {
    int index;
    std::uint64_t key;
  };

  std::uint64_t key_of(const LoadedNet& net, net::NetInput input) const {
    const std::hash<std::string_view> hash;
    std::uint64_t key = derive_seed(net.id(), shape().size.width);
    key = derive_seed(key, hash(bytes_of<std::uint32_t>(input.points)));
    key = derive_seed(key, hash(bytes_of<float>(input.globals)));
    return std::max<std::uint64_t>(key, 1);
  }

  void start(const NetHandle& net) override {
    pending_.clear();
    misses_->clear();
    for (int index = 0; index < size(); ++index) {
      const std::uint64_t key = key_of(*net, input(index));
      if (table_.shard_of(key).find(key, output_row(index))) continue;
      pending_.push_back({index, key});
      copy_input(input(index), misses_->add());
    }
    misses_->submit(net);
  }

  void finish() override {
    misses_->wait();
    for (int i = 0; i < misses_->size(); ++i) {
      std::ranges::copy(misses_->output(i), output_row(pending_[i].index).begin());
      table_.shard_of(pending_[i].key).insert(pending_[i].key, misses_->output(i));
    }
  }

  std::unique_ptr<Batch> misses_;
  ShardedCache& table_;
  std::vector<Miss> pending_;
};

class CachedBackend final : public Backend {
 public:
  CachedBackend(std::unique_ptr<Backend> inner, std::size_t max_bytes)
      : inner_(std::move(inner)), table_(max_bytes) {}

  BackendInfo info() const override { return inner_->info(); }
  NetHandle load(const net::Graph& graph) override { return inner_->load(graph); }
  NetHandle load_int8(const net::Graph& graph, const Int8Fit& fit) override {
    return inner_->load_int8(graph, fit);
  }
  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<CachedBatch>(inner_->make_batch(shape), table_);
  }

 private:
  std::unique_ptr<Backend> inner_;
  ShardedCache table_;
};

}  // namespace

std::unique_ptr<Backend> with_cache(std::unique_ptr<Backend> inner, std::size_t max_bytes) {
  if (max_bytes == 0) return inner;
  return std::make_unique<CachedBackend>(std::move(inner), max_bytes);
}

}  // namespace kiai::backend
