#include "net/inputs/codec.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/error.h"
#include "base/text/text.h"
#include "net/inputs/extended_codec.h"
#include "net/inputs/katago_codec.h"
#include "net/inputs/leela_codec.h"
#include "net/inputs/native_codec.h"
#include "net/inputs/sai_codec.h"

namespace kiai::net {
namespace {

// A name is a family, then KEY=NUMBER words in a fixed order. Only the numbers are read here: the
// codec that they give must spell the same name.
std::shared_ptr<const Codec> guess_codec(const std::vector<std::string_view>& words) {
  if (words.empty()) return nullptr;
  std::size_t next = 1;
  const auto read = [&]<class T>(T& value) {
    const std::string_view word = next < words.size() ? words[next++] : "";
    const std::optional<T> number = parse_number<T>(word.substr(word.find('=') + 1));
    value = number.value_or(0);
    return number.has_value();
  };
  const auto read_all = [&](auto&... values) { return (read(values) && ...); };

  if (words[0] == native::kName) return native::codec();
  if (words[0] == extended::kName) return extended::codec();
  if (words[0] == leela::kName) {
    int format = 0;
    int side = 0;
    return read_all(format, side) ? leela_codec(format, side) : nullptr;
  }
  if (words[0] == sai::kName) {
    SaiFormat format;
    int lead = 0;
    if (!read_all(format.version, format.side, format.history, lead)) return nullptr;
    format.has_lead = lead != 0;
    return sai_codec(format);
  }
  KataGoFormat format;
  int metadata = 0;
  int suicide = 0;
  if (words[0] != KataGoFormat::kName ||
      !read_all(format.version, format.policy_channels, metadata, suicide,
                format.score_mean_multiplier, format.score_stdev_multiplier, format.lead_multiplier,
                format.variance_time_multiplier, format.value_error_multiplier,
                format.score_error_multiplier)) {
    return nullptr;
  }
  format.has_metadata = metadata != 0;
  format.pass_alive_as_if_suicide = suicide != 0;
  return katago_codec(format);
}

}  // namespace

std::shared_ptr<const Codec> make_codec(std::string_view name) {
  std::shared_ptr<const Codec> codec = guess_codec(split_words(name));
  if (codec && codec->name() == name) return codec;
  throw Error(
      fmt::format("its inputs and outputs are of the unknown kind '{:.200}'; the file is "
                  "damaged or needs a newer kiai",
                  name));
}

Framing Framing::of(const go::Position& position, int symmetry) {
  const go::Rules& rules = position.rules();
  return {&position.board().geometry(), static_cast<std::uint8_t>(symmetry), position.to_move(),
          rules.ko == go::KoRule::kSimple || rules.scoring == go::Scoring::kTerritory};
}

bool has_io(const Graph& graph, int planes, IoShape io) {
  return graph.shape(kPlanesTensor).channels == planes && graph.io_shape() == io &&
         std::ranges::is_partitioned(graph.outputs(),
                                     [&](TensorId output) { return graph.shape(output).spatial; });
}

float komi_parity(float komi, int area) {
  const float shifted = komi - static_cast<float>(area % 2);
  const float phase = shifted - 2 * std::floor(shifted / 2);
  return phase < 0.5F ? phase : phase < 1.5F ? 1 - phase : phase - 2;
}

}  // namespace kiai::net
