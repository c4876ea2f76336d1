#include "selfplay/komi_draw.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "go/rules/rules.h"

namespace kiai::selfplay {
namespace {

constexpr float kWideKomiFactor = 10;

std::optional<Range<float>> parse_komi_range(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  const auto low = parse_number<float>(trim(text.substr(0, comma)));
  const auto high = parse_number<float>(trim(text.substr(comma + 1)));
  const auto is_komi = [](std::optional<float> komi) {
    return komi && std::fabs(*komi) <= go::kMaxKomi && *komi == round_to_half(*komi);
  };
  if (!is_komi(low) || !is_komi(high) || *low > *high) return std::nullopt;
  return Range<float>{*low, *high};
}

}  // namespace

float round_to_half(float points) { return std::round(2 * points) / 2; }

float KomiDraw::draw(float usual, Random& random) const {
  const bool is_wide = random.chance(wide_share);
  if (range && !is_wide) {
    const auto steps = static_cast<int>(2 * (range->max - range->min));
    return range->min + static_cast<float>(random.below(steps + 1)) / 2;
  }
  const float deviation = spread * (is_wide ? kWideKomiFactor : 1);
  return usual + round_to_half(deviation * std::clamp(random.normal(), -3.0F, 3.0F));
}

void KomiDraw::declare(Options& options) {
  options.add("komi-spread", spread, {0, 100}, "Standard deviation of each game's komi");
  const auto parse = [this](std::string_view text) {
    const auto parsed = parse_komi_range(text);
    if (!parsed && to_lower(text) != "none") return false;
    range = parsed;
    return true;
  };
  options.add({"komi-range", Option::Kind::kText, "none, or LOW,HIGH in half points, as in 5.5,8.5",
               "Draw each game's komi evenly from these instead", parse,
               [this] { return range ? fmt::format("{},{}", range->min, range->max) : "none"; }});
  options.add("wide-komi-share", wide_share, {0, 1},
              "Share of games whose komi is drawn with ten times komi-spread");
}

}  // namespace kiai::selfplay
