#include "backend/cache.h"

#include <algorithm>
#include <array>
#include <functional>
#include <mutex>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/random.h"

namespace kiai {
namespace {

class Table {
 public:
  explicit Table(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  bool find(std::uint64_t key, std::span<float> row) {
    Shard& shard = shards_[key % kShards];
    const std::scoped_lock lock(shard.mutex);
    const std::size_t slot = claim_slot(shard, key, row.size());
    if (shard.keys[slot] != key) return false;
    std::copy_n(&shard.rows[slot * row.size()], row.size(), row.begin());
    return true;
  }

  void insert(std::uint64_t key, std::span<const float> row) {
    Shard& shard = shards_[key % kShards];
    const std::scoped_lock lock(shard.mutex);
    const std::size_t slot = claim_slot(shard, key, row.size());
    shard.keys[slot] = key;
    std::ranges::copy(row, &shard.rows[slot * row.size()]);
  }

 private:
  static constexpr std::size_t kShards = 256;

  struct Shard {
    std::mutex mutex;
    std::size_t row_floats = 0;
    std::vector<std::uint64_t> keys;  // 0 marks a free slot.
    std::vector<float> rows;
  };

  // A shard holds rows of one width, and starts afresh when the board size changes.
  std::size_t claim_slot(Shard& shard, std::uint64_t key, std::size_t row_floats) const {
    if (shard.row_floats != row_floats) {
      const std::size_t slots = max_bytes_ / kShards / (row_floats * sizeof(float)) + 1;
      shard.row_floats = row_floats;
      shard.keys.assign(slots, 0);
      shard.rows.resize(slots * row_floats);
    }
    return key / kShards % shard.keys.size();
  }

  std::size_t max_bytes_;
  std::array<Shard, kShards> shards_;
};

class CachedBatch final : public HostBatch {
 public:
  CachedBatch(std::unique_ptr<Batch> misses, Table& table)
      : HostBatch(misses->shape()), misses_(std::move(misses)), table_(table) {}

 private:
  struct Miss {
    int index;
    std::uint64_t key;
  };

  std::uint64_t key_of(const LoadedNet& net, NetInput input) const {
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
      if (table_.find(key, output_row(index))) continue;
      pending_.push_back({index, key});
      copy_input(input(index), misses_->add());
    }
    misses_->submit(net);
  }

  void finish() override {
    misses_->wait();
    for (int i = 0; i < misses_->size(); ++i) {
      std::ranges::copy(misses_->output(i), output_row(pending_[i].index).begin());
      table_.insert(pending_[i].key, misses_->output(i));
    }
  }

  std::unique_ptr<Batch> misses_;
  Table& table_;
  std::vector<Miss> pending_;
};

class CachedBackend final : public Backend {
 public:
  CachedBackend(std::unique_ptr<Backend> inner, std::size_t max_bytes)
      : inner_(std::move(inner)), table_(max_bytes) {}

  BackendInfo info() const override { return inner_->info(); }
  NetHandle load(const Graph& graph) override { return inner_->load(graph); }
  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<CachedBatch>(inner_->make_batch(shape), table_);
  }

 private:
  std::unique_ptr<Backend> inner_;
  Table table_;
};

}  // namespace

std::unique_ptr<Backend> with_cache(std::unique_ptr<Backend> inner, std::size_t max_bytes) {
  if (max_bytes == 0) return inner;
  return std::make_unique<CachedBackend>(std::move(inner), max_bytes);
}

}  // namespace kiai
