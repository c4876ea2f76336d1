// A net that is ready to evaluate. Copies share it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "net/formats/net_file.h"

namespace kiai::backend {

struct Model {
  Backend* backend = nullptr;  // Outlives the model.
  NetHandle net;
  std::shared_ptr<const net::Codec> codec;
  std::string name;

  static Model load(Backend& backend, const net::Net& net, std::string name = {});

  // Throws if the net cannot play on such a board.
  void require_size(go::BoardSize size) const;
  std::unique_ptr<Batch> make_batch(go::BoardSize size, int capacity, int concurrency = 1) const;
};

// The net's outputs for one position with no search, from the view of the player to move.
struct RawOutput {
  static constexpr float kIllegal = -1;

  net::Prediction prediction;
  std::vector<float> policy;     // By point, then the pass.
  std::vector<float> ownership;  // By point.
};

struct RawRequest {
  int symmetry = 0;  // On a rectangle, a transposition is left out.
  float optimism = 0;
  bool legal_moves_only = true;
  net::NetHints hints;
};

RawOutput evaluate_raw(const Model& model, const go::Position& position,
                       const RawRequest& request = {});
// The same in a batch for that board, which saves making one.
RawOutput evaluate_raw(const Model& model, Batch& batch, const go::Position& position,
                       const RawRequest& request);

}  // namespace kiai::backend
