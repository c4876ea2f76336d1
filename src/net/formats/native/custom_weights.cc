#include "net/formats/native/custom_weights.h"

namespace kiai::net {
namespace {

constexpr const char* kWeightsBlob = "weights";

}  // namespace

std::optional<CustomWeights> CustomWeights::decode(std::string_view file) {
  if (!has_format(file, kCustomWeightsFormat.name)) return std::nullopt;
  TensorFile content = decode_safetensors(file, kCustomWeightsFormat);
  return CustomWeights{content.metadata, content.take_blob(kWeightsBlob)};
}

std::string CustomWeights::encode() const {
  return encode_safetensors({provenance, {}, {{kWeightsBlob, bytes}}}, kCustomWeightsFormat);
}

}  // namespace kiai::net
