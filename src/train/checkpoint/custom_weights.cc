#include "train/checkpoint/custom_weights.h"

namespace kiai::train {
namespace {

constexpr const char* kWeightsBlob = "weights";

}  // namespace

std::optional<CustomWeights> CustomWeights::decode(std::string_view file) {
  if (!net::has_format(file, kCustomWeightsFormat.name)) return std::nullopt;
  net::TensorFile content = net::decode_safetensors(file, kCustomWeightsFormat);
  return CustomWeights{content.metadata, content.take_blob(kWeightsBlob)};
}

std::string CustomWeights::encode() const {
  return net::encode_safetensors({provenance, {}, {{kWeightsBlob, bytes}}}, kCustomWeightsFormat);
}

}  // namespace kiai::train
