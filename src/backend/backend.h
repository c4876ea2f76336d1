// The one interface to everything that evaluates nets. A Backend and its LoadedNets may be used
// from any thread; a Batch belongs to one thread at a time. Nets and batches are separate so that
// new weights reach a running search without new buffers. Both must be destroyed before
// their Backend.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "net/graph/graph.h"
#include "net/inputs/codec.h"

namespace kiai::backend {

// The machine has no driver or no device of the kind asked for, which is no fault.
class NoDevice : public Error {
 public:
  using Error::Error;
};

enum class Precision : std::uint8_t { kAuto, kFp32, kFp16, kInt8 };

// As given to --precision.
std::string_view name_of(Precision precision);

// A graph in the form that one back end runs. Immutable.
class LoadedNet {
 public:
  explicit LoadedNet(net::IoShape io, std::optional<go::BoardSize> only_size = {});
  explicit LoadedNet(const net::Graph& graph);
  LoadedNet(const LoadedNet&) = delete;
  LoadedNet& operator=(const LoadedNet&) = delete;
  virtual ~LoadedNet() = default;

  net::IoShape io() const { return io_; }
  // Never reused within a process.
  std::uint64_t id() const { return id_; }
  // Of one position on the largest board that it plays on.
  double flops() const { return flops_; }
  bool plays_on(go::BoardSize size) const { return only_size_.value_or(size) == size; }
  // The name of the kernels that run it in such a batch, for reports.
  virtual std::string_view kernels(go::BoardSize /*size*/, int /*boards*/) const { return "plain"; }
  virtual bool is_int8() const { return false; }
  // Its source, if the back end keeps that anyway. It saves the checks for faults a copy.
  virtual std::shared_ptr<const net::Graph> graph() const { return nullptr; }

 private:
  net::IoShape io_;
  std::optional<go::BoardSize> only_size_;
  std::uint64_t id_;
  double flops_ = 0;
};

using NetHandle = std::shared_ptr<const LoadedNet>;

// All positions of a batch have one board size, so small boards never pay for large ones.
struct BatchShape {
  go::BoardSize size;
  net::IoShape io;
  int capacity = 1;
  // How many such batches will be in flight together. With few, a back end plans for latency
  // rather than throughput.
  int concurrency = 1;

  int output_floats() const { return io.output_floats(size); }
};

// The cycle is: clear, add positions, submit, do something else, wait, read the outputs.
class Batch {
 public:
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  virtual ~Batch() = default;

  const BatchShape& shape() const { return shape_; }
  int size() const { return size_; }
  int room() const { return shape_.capacity - size_; }

  void clear() { size_ = 0; }
  // The caller fills every element of the result.
  net::NetInput add();
  net::NetInput input(int index) const;

  // `net` comes from the back end that made this batch.
  void submit(NetHandle net);
  // Queues the work in flight once more, so that a benchmark can time a device without the host.
  void repeat();
  // Returns at once if nothing is in flight.
  void wait();

  std::span<const float> output(int index) const { return output_row(index); }
  // All rows, one after another.
  std::span<const float> outputs() const;

 protected:
  // Room for shape().capacity positions, one after another.
  struct Buffers {
    std::uint32_t* points = nullptr;
    float* globals = nullptr;
    float* outputs = nullptr;
  };

  explicit Batch(const BatchShape& shape) : shape_(shape) {}
  void use_buffers(const Buffers& buffers) { buffers_ = buffers; }
  std::span<float> output_row(int index) const;

 private:
  friend class WrappedBatch;

  // A back end computes the outputs of the first size() inputs, between the call of `start` and
  // the return from `finish`.
  virtual void start(const NetHandle& net) = 0;
  virtual void finish() {}
  virtual void start_again(const NetHandle& net);

  BatchShape shape_;
  Buffers buffers_;
  int size_ = 0;
  NetHandle in_flight_;
};

// A batch in ordinary memory.
class HostBatch : public Batch {
 protected:
  explicit HostBatch(const BatchShape& shape);

 private:
  std::vector<std::uint32_t> points_;
  std::vector<float> globals_;
  std::vector<float> outputs_;
};

// A wrapper's batch. It uses the buffers of the batch that it wraps, so no row is copied.
class WrappedBatch : public Batch {
 protected:
  explicit WrappedBatch(std::unique_ptr<Batch> inner);

  void submit_inner(const NetHandle& net);
  void wait_for_inner() { inner_->wait(); }

 private:
  void finish() override { wait_for_inner(); }
  void start_again(const NetHandle& /*net*/) override { inner_->repeat(); }

  std::unique_ptr<Batch> inner_;
};

struct BackendInfo {
  std::string name;    // As given to --backend.
  std::string device;  // For people.
  bool is_gpu = false;
  bool is_fp16 = false;
  bool wants_int8 = false;
  bool has_int8_transformers = false;
  int devices = 1;
  // The search threads for each device, if more would slow its driver down.
  std::optional<int> search_threads;

  // Of nets that are not in INT8.
  Precision usual_precision() const { return is_fp16 ? Precision::kFp16 : Precision::kFp32; }
};

// For the tensors that 3x3 convolutions may read in INT8: the size, in each channel, that becomes
// 127. Larger values are cut off there.
using Int8Ranges = std::map<net::TensorId, std::vector<float>>;

// For the RMS norms that a transformer's matrices may read in INT8: the mean of each channel.
using Int8Means = std::map<net::TensorId, std::vector<float>>;

// What calibration has measured of a net.
struct Int8Fit {
  Int8Ranges ranges;
  Int8Means means;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual BackendInfo info() const = 0;
  virtual NetHandle load(const net::Graph& graph) = 0;
  // Only a back end that wants INT8 uses the fit.
  virtual NetHandle load_int8(const net::Graph& graph, const Int8Fit& /*fit*/) {
    return load(graph);
  }
  virtual std::unique_ptr<Batch> make_batch(const BatchShape& shape) = 0;
};

void copy_input(net::NetInput from, net::NetInput to);

}  // namespace kiai::backend
