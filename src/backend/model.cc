#include "backend/model.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "backend/measure/calibration.h"
#include "base/error.h"
#include "base/numeric.h"

namespace kiai::backend {

Model Model::load(Backend& backend, const net::Net& net, std::string name) {
  return load_for_boards(backend, net, std::move(name), {{19, 19}, {9, 9}});
}

void Model::require_size(go::BoardSize size) const {
  const std::optional<go::BoardSize> only = codec->traits().only_size;
  if (!only || *only == size) return;
  throw Error(fmt::format("this net plays only on {}x{}; use another for {}x{}", only->width,
                          only->height, size.width, size.height));
}

std::unique_ptr<Batch> Model::make_batch(go::BoardSize size, int capacity, int concurrency) const {
  require_size(size);
  return backend->make_batch({size, net->io(), capacity, concurrency});
}

RawOutput evaluate_raw(const Model& model, const go::Position& position,
                       const RawRequest& request) {
  return evaluate_raw(model, *model.make_batch(position.size(), 1), position, request);
}

RawOutput evaluate_raw(const Model& model, Batch& batch, const go::Position& position,
                       const RawRequest& request) {
  const int area = position.board().area();
  const int symmetry = request.symmetry % position.board().geometry().symmetry_count();
  go::MoveBuffer buffer;
  std::span<const go::Move> moves = position.legal_moves(buffer);
  batch.clear();
  model.codec->encode(position, moves, symmetry, request.hints, batch.add());
  batch.submit(model.net);
  batch.wait();

  if (!request.legal_moves_only) {
    std::iota(buffer.begin(), buffer.end(), 0);
    buffer[area] = go::kPass;
    moves = std::span(buffer).first(area + 1);
  }
  const net::Framing framing = net::Framing::of(position, symmetry);
  std::vector<float> shares(moves.size());
  model.codec->policy_logits(batch.output(0), framing, request.optimism, moves, shares);
  softmax(shares);

  RawOutput output{model.codec->prediction(batch.output(0), framing),
                   std::vector<float>(area + 1, RawOutput::kIllegal), std::vector<float>(area)};
  for (std::size_t i = 0; i < moves.size(); ++i) {
    output.policy[moves[i] == go::kPass ? area : moves[i]] = shares[i];
  }
  model.codec->ownership(batch.output(0), framing, output.ownership);
  return output;
}

}  // namespace kiai::backend
