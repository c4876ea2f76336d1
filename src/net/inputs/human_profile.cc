#include "net/inputs/human_profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <numbers>

#include "base/text/text.h"

namespace kiai::net {
namespace {

using ProfileKind = HumanProfile::Kind;

constexpr std::array<std::string_view, 3> kProfilePrefixes{"rank_", "preaz_", "proyear_"};
constexpr int kDanRanks = 9;
constexpr int kKyuRanks = 20;
constexpr int kFirstProYear = 1800;
constexpr int kLastGoGoDYear = 2020;
constexpr int kLastProYear = 2023;

// Where the metadata inputs start. Those not named stay zero for every profile.
enum MetadataInput : std::uint8_t {
  kOwnIsHuman = 0,
  kEnemyIsHuman = 1,
  kOwnRank = 6,
  kEnemyRank = 40,
  kUnrated = 74,
  kClockUnknown = 75,
  kClockByoYomi = 79,
  kMainTime = 82,
  kPeriodTime = 83,
  kPeriods = 84,
  kCanadianMoves = 85,
  kBoardArea = 86,
  kDateWaves = 87,
  kFromKgs = 153,
  kFromGoGoD = 156,
  kFromGo4Go = 157,
};

using MetadataRow = std::span<float, kMetadataInputs>;

std::optional<int> parse_rank(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const int grade = parse_number<int>(text.substr(0, text.size() - 1)).value_or(0);
  if (grade < 1) return std::nullopt;
  if (text.back() == 'd' && grade <= kDanRanks) return kDanRanks + 1 - grade;
  if (text.back() == 'k' && grade <= kKyuRanks) return kDanRanks + grade;
  return std::nullopt;
}

std::string format_rank(int rank) {
  return rank <= kDanRanks ? fmt::format("{}d", kDanRanks + 1 - rank)
                           : fmt::format("{}k", rank - kDanRanks);
}

std::optional<HumanProfile> parse_profile_details(ProfileKind kind, std::string_view text) {
  if (kind == ProfileKind::kProfessional) {
    const int year = parse_number<int>(text).value_or(0);
    if (year < kFirstProYear || year > kLastProYear) return std::nullopt;
    return HumanProfile{kind, 1, 1, year};
  }
  const std::size_t split = text.find('_');
  const std::optional<int> black = parse_rank(text.substr(0, split));
  const std::optional<int> white =
      split == std::string_view::npos ? black : parse_rank(text.substr(split + 1));
  if (!black || !white) return std::nullopt;
  return HumanProfile{kind, *black, *white};
}

void encode_clock(float main_seconds, float period_seconds, float periods, MetadataRow inputs) {
  inputs[kMainTime] = 0.4F * (std::log(main_seconds + 60) - 6.5F);
  inputs[kPeriodTime] = 0.3F * (std::log(period_seconds + 1) - 3);
  inputs[kPeriods] = 0.5F * (std::log(periods + 2) - 1.5F);
  inputs[kCanadianMoves] = 0.25F * (std::numbers::ln2_v<float> - 1.5F);
}

// Waves with periods from a week to 1,500 years.
void encode_date(int year, std::chrono::month month, MetadataRow inputs) {
  constexpr int kWaves = 32;
  const std::chrono::sys_days date = std::chrono::year(year) / month / 1;
  const double ratio = std::pow(80'000.0, 1.0 / (kWaves - 1));
  double angle = 2 * std::numbers::pi * static_cast<double>(date.time_since_epoch().count()) / 7;
  for (int wave = 0; wave < kWaves; ++wave, angle /= ratio) {
    inputs[kDateWaves + 2 * wave] = static_cast<float>(std::cos(angle));
    inputs[kDateWaves + 2 * wave + 1] = static_cast<float>(std::sin(angle));
  }
}

}  // namespace

std::optional<HumanProfile> parse_human_profile(std::string_view name) {
  const std::string text = to_lower(trim(name));
  for (std::size_t kind = 0; kind < kProfilePrefixes.size(); ++kind) {
    if (!text.starts_with(kProfilePrefixes[kind])) continue;
    return parse_profile_details(static_cast<ProfileKind>(kind),
                                 text.substr(kProfilePrefixes[kind].size()));
  }
  return std::nullopt;
}

std::string format_human_profile(const HumanProfile& profile) {
  const std::string prefix(kProfilePrefixes[static_cast<int>(profile.kind)]);
  if (profile.kind == ProfileKind::kProfessional) return prefix + std::to_string(profile.year);
  if (profile.black_rank == profile.white_rank) return prefix + format_rank(profile.black_rank);
  return prefix + format_rank(profile.black_rank) + '_' + format_rank(profile.white_rank);
}

void encode_metadata(const HumanProfile& profile, go::Color to_move, go::BoardSize size,
                     MetadataRow inputs) {
  std::ranges::fill(inputs, 0.0F);
  inputs[kOwnIsHuman] = inputs[kEnemyIsHuman] = 1;
  const bool is_black = to_move == go::Color::kBlack;
  std::fill_n(&inputs[is_black ? kOwnRank : kEnemyRank], profile.black_rank, 1.0F);
  std::fill_n(&inputs[is_black ? kEnemyRank : kOwnRank], profile.white_rank, 1.0F);
  inputs[kBoardArea] = 0.5F * std::log(static_cast<float>(size.area()) / 361);

  if (profile.kind == ProfileKind::kProfessional) {
    inputs[kClockUnknown] = 1;
    inputs[profile.year <= kLastGoGoDYear ? kFromGoGoD : kFromGo4Go] = 1;
    encode_clock(0, 0, 0, inputs);
    encode_date(profile.year, std::chrono::June, inputs);
    return;
  }
  inputs[kUnrated] = 0.5F;  // Unknown.
  inputs[kClockByoYomi] = inputs[kFromKgs] = 1;
  encode_clock(1200, 30, 5, inputs);
  if (profile.kind == ProfileKind::kRank) {
    encode_date(2020, std::chrono::March, inputs);
  } else {
    encode_date(2016, std::chrono::September, inputs);
  }
}

}  // namespace kiai::net
