// The layers that KataGo's files are made of. Each is read as an op that is not yet in the graph,
// so that later layers can be folded into it. Sizes are checked before any weights are read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "net/formats/word_reader.h"
#include "net/graph/graph.h"

namespace kiai::net::katago {

class LayerReader {
 public:
  static constexpr int kAnyWidth = 0;

  // `graph` gives the shapes of the layers' inputs.
  LayerReader(WordReader& words, const Graph& graph) : words_(words), graph_(graph) {}

  void set_version(int version) { version_ = version; }

  // Reads the name that starts a layer, a block or a head.
  void enter() { name_ = words_.word(); }
  // The last name read.
  const std::string& name() const { return name_; }

  bool flag(std::string_view meaning) { return words_.integer(meaning, 0, 1) == 1; }
  int width(std::string_view meaning, int expected = kAnyWidth);
  float positive_number(std::string_view meaning);
  void skip_reserved(int count);

  Conv conv(TensorId input, int outputs = kAnyWidth);
  Conv matrix(TensorId input, int outputs = kAnyWidth);
  // It has no input yet.
  Conv loose_matrix(int inputs, int outputs);
  // A matrix that reads only `count` of the globals, from `first` on.
  Conv matrix_on_globals(int first, int count, int outputs = kAnyWidth);
  // Reads the bias that follows `matrix`.
  Conv with_bias(Conv matrix);
  Activation activation();
  // A batch norm and an activation. It has no input yet.
  Affine norm(int channels);
  RmsNorm rms_norm(TensorId input);
  // With its activation.
  RmsNorm tip_rms_norm(TensorId input);
  // The table of Attention::frequencies.
  std::vector<float> learned_rope(const Attention& attention);
  std::vector<float> fixed_rope(const Attention& attention);

 private:
  std::vector<float> array(int count);
  Conv weights(TensorId input, int kernel, int inputs, int outputs);

  WordReader& words_;
  const Graph& graph_;
  int version_ = 0;
  std::string name_ = "the header";
  std::vector<float> scratch_;
};

}  // namespace kiai::net::katago
