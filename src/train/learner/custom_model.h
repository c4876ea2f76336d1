// A model that a user brings to a run, with its own loss and optimiser. kiai knows only the codec
// of its inputs and outputs. The trainer's thread makes every call but `load`.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "backend/model.h"
#include "data/replay/row_arrays.h"
#include "data/run/run_history.h"

namespace kiai::train {

struct CustomTraits {
  std::string name;   // Not empty.
  std::string codec;  // As Codec::name() gives it.
  float learning_rate = 0;
  bool is_on_gpu = false;
};

class CustomModel {
 public:
  struct Step {
    std::int64_t number = 0;
    float learning_rate = 0;
    float average_decay = 0;
  };

  // An op list or, if the model has none, its weights in a form of its own.
  using Export = std::variant<net::Net, std::string>;

  virtual ~CustomModel() = default;

  virtual CustomTraits traits() const = 0;

  virtual void step(data::RowArrays batch, const data::RowLayout& layout, const Step& step) = 0;
  // The means since the last call. A figure is a loss unless it is named as a field of Losses:
  // "total", "gradient-norm" or "policy-entropy".
  virtual data::NamedLosses take_figures() = 0;
  virtual data::NamedLosses held_out(data::RowArrays rows, const data::RowLayout& layout) = 0;

  // `size` is the run's own board.
  virtual Export export_net(go::BoardSize size) = 0;
  // Makes a player of exported weights, which is batched as on that back end.
  virtual backend::Model load(const std::string& weights, const backend::Backend& like) = 0;

  // All that it needs to go on training.
  virtual std::string state() = 0;
  virtual void restore(const std::string& state) = 0;
};

}  // namespace kiai::train
