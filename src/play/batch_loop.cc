#include "play/batch_loop.h"

namespace kiai::play {

backend::Batch& BatchLoop::add_batch(const backend::Model& model, go::BoardSize size, int capacity,
                                     int concurrency) {
  batches_.push_back({model.net, model.make_batch(size, capacity, concurrency)});
  return *batches_.back().batch;
}

void BatchLoop::set_net(const backend::NetHandle& net) {
  for (NetBatch& each : batches_) each.net = net;
}

void BatchLoop::submit() {
  for (const NetBatch& each : batches_) each.batch->submit(each.net);
}

int BatchLoop::collect() {
  int positions = 0;
  for (const NetBatch& each : batches_) {
    each.batch->wait();
    positions += each.batch->size();
    each.batch->clear();
  }
  return positions;
}

}  // namespace kiai::play
