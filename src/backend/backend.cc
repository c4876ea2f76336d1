#include "backend/backend.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <stdexcept>
#include <utility>

namespace kiai::backend {
namespace {

std::atomic<std::uint64_t> nets_loaded = 0;

template <class T>
std::span<T> row_of(T* rows, int index, std::size_t width) {
  return {rows + index * width, width};
}

}  // namespace

std::string_view name_of(Precision precision) {
  constexpr std::array<std::string_view, 4> kNames{"auto", "fp32", "fp16", "int8"};
  return kNames[static_cast<std::size_t>(precision)];
}

LoadedNet::LoadedNet(net::IoShape io, std::optional<go::BoardSize> only_size)
    : io_(io), only_size_(only_size), id_(++nets_loaded) {}

LoadedNet::LoadedNet(const net::Graph& graph) : LoadedNet(graph.io_shape(), graph.only_size()) {
  flops_ = graph.flops(only_size_.value_or(go::BoardSize{go::kMaxSide, go::kMaxSide}));
}

net::NetInput Batch::add() {
  if (room() == 0 || in_flight_) throw std::logic_error("the batch cannot take another position");
  return input(size_++);
}

net::NetInput Batch::input(int index) const {
  return {row_of(buffers_.points, index, shape_.size.area()),
          row_of(buffers_.globals, index, shape_.io.globals)};
}

std::span<float> Batch::output_row(int index) const {
  return row_of(buffers_.outputs, index, shape_.output_floats());
}

std::span<const float> Batch::outputs() const {
  return {buffers_.outputs, static_cast<std::size_t>(size_) * shape_.output_floats()};
}

void Batch::submit(NetHandle net) {
  if (in_flight_ || net->io() != shape_.io || !net->plays_on(shape_.size)) {
    throw std::logic_error("the batch cannot take this net");
  }
  if (size_ == 0) return;
  start(net);
  in_flight_ = std::move(net);
}

void Batch::repeat() {
  if (in_flight_) start_again(in_flight_);
}

void Batch::start_again(const NetHandle& net) {
  finish();
  start(net);
}

void Batch::wait() {
  if (const NetHandle net = std::exchange(in_flight_, nullptr)) finish();
}

HostBatch::HostBatch(const BatchShape& shape)
    : Batch(shape),
      points_(shape.capacity * shape.size.area()),
      globals_(shape.capacity * shape.io.globals),
      outputs_(shape.capacity * shape.output_floats()) {
  use_buffers({points_.data(), globals_.data(), outputs_.data()});
}

WrappedBatch::WrappedBatch(std::unique_ptr<Batch> inner)
    : Batch(inner->shape()), inner_(std::move(inner)) {
  use_buffers(inner_->buffers_);
}

void WrappedBatch::submit_inner(const NetHandle& net) {
  inner_->size_ = size();
  inner_->submit(net);
}

void copy_input(net::NetInput from, net::NetInput to) {
  std::ranges::copy(from.points, to.points.begin());
  std::ranges::copy(from.globals, to.globals.begin());
}

}  // namespace kiai::backend
