#include "go/records/sgf/komi.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/text/text.h"

namespace kiai::go {
namespace {

// Figures, and the Chinese, Japanese, Korean and English words that stand for them. A word comes
// before any that is part of it.
constexpr auto kKomiFigures = std::to_array<std::pair<std::string_view, std::string_view>>({
    {" 3/4 ", "四分之三 ¾"},
    {" 1/4 ", "四分之一 ¼"},
    {" 1/2 ", "二分之一 ½ 半 반"},
    {"0", "０ 零 なし 無し 無 无 없음 none"},
    {"1", "１ 一"},
    {"2", "２ 二"},
    {"3", "３ 三"},
    {"4", "４ 四"},
    {"5", "５ 五"},
    {"6", "６ 六"},
    {"7", "７ 七"},
    {"8", "８ 八"},
    {"9", "９ 九"},
    {".", ", ．"},
    {"/", "／"},
    {"-", "− －"},
});
constexpr std::string_view kKomiFillers =
    "黒 黑 흑 コミ 込み 込 出し 贴 貼 还 還 又 目 点 點 덤 공제 집 호 komi points point pts moku : "
    "： "
    "\u00a0 \u3000";
constexpr std::string_view kWordsForStones = "子 stones";
constexpr std::string_view kWordsForReverseKomi = "逆 倒 白 역 백";

// Whether `text` had any of `words`.
bool replace_words(std::string& text, std::string_view words, std::string_view other) {
  bool has_any = false;
  for (const std::string_view word : split_words(words)) {
    for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at)) {
      text = text.substr(0, at).append(other).append(text, at + word.size());
      has_any = true;
    }
  }
  return has_any;
}

// "6.5", "6 1/2" or "1/2".
std::optional<float> parse_mixed_number(std::string_view text) {
  text = trim(text);
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return parse_number<float>(text);
  const std::size_t fraction = text.rfind(' ', slash) + 1;
  const std::string_view before = trim(text.substr(0, fraction));
  const std::optional<int> whole = before.empty() ? 0 : parse_number<int>(before);
  const int part = parse_number<int>(text.substr(fraction, slash - fraction)).value_or(0);
  const int parts = parse_number<int>(text.substr(slash + 1)).value_or(0);
  if (!whole || part <= 0 || part >= parts) return std::nullopt;
  const float share = static_cast<float>(part) / static_cast<float>(parts);
  return static_cast<float>(*whole) + (text.starts_with('-') ? -share : share);
}

struct WrittenKomi {
  float number;
  bool is_in_stones;
};

// "6,5", "黒5目半" or "3又3/4子".
std::optional<WrittenKomi> parse_written_komi(std::string_view written) {
  constexpr std::size_t kMostBytes = 100;
  if (written.size() > kMostBytes) return std::nullopt;
  std::string text = to_lower(written);
  for (const auto& [figure, words] : kKomiFigures) replace_words(text, words, figure);
  replace_words(text, kKomiFillers, " ");
  const bool is_in_stones = replace_words(text, kWordsForStones, " ");
  const bool is_reversed = replace_words(text, kWordsForReverseKomi, " ");
  const std::optional<float> number = parse_mixed_number(text);
  if (!number || std::fabs(*number) > kMaxKomi) return std::nullopt;
  return WrittenKomi{is_reversed ? -std::fabs(*number) : *number, is_in_stones};
}

// Chinese counting states komi in stones, worth two points each.
SgfKomi komi_of_stones(float stones, std::string doubt = {}) {
  return {std::clamp(2 * stones, -kMaxKomi, kMaxKomi), std::move(doubt), true};
}

// A komi that ends in a quarter, such as 3.75, is in stones. Fox writes hundredths, such as 375.
// Other editors drop the AP that names Fox, so any komi that large is read as hundredths too.
SgfKomi komi_of_number(float number, const SgfProperty& property, const SgfMainLine& record) {
  const bool is_fox = record.was_written_by("foxwq");
  if (!is_fox && record.was_written_by("kiai")) return {number};
  if (is_fox && number == 0 && record.handicap() == 0 && !record.has_set_up_before_moves()) {
    return {.doubt = "Fox writes KM[0] in even games that had komi", .is_placeholder = true};
  }
  const auto doubt_unless = [&](bool is_sure, std::string_view reading) {
    return is_sure ? "" : fmt::format("{} looks like {}", property.quoted(), reading);
  };
  const std::optional<Rules> rules = record.rules();
  const bool is_chinese = rules && format_rules(*rules).starts_with("chinese");
  const float magnitude = std::fabs(number);
  if (std::fmod(magnitude, 0.5F) == 0.25F && (is_fox || is_chinese || !rules)) {
    return komi_of_stones(number, doubt_unless(is_fox || is_chinese, "a Chinese komi in stones"));
  }

  const bool in_hundredths = is_fox || magnitude > std::clamp(record.size().area(), 99, 250);
  if (!in_hundredths || std::fmod(number, 25.0F) != 0) return {number};
  if (std::fmod(number, 50.0F) != 0 || (magnitude <= 400 && is_chinese)) {
    return komi_of_stones(number / 100, doubt_unless(is_fox, "hundredths of a stone"));
  }
  return {number / 100, doubt_unless(is_fox, "hundredths of a point")};
}

}  // namespace

// Several Asian servers write KO, and FF[3] has KI in half points.
SgfKomi read_sgf_komi(const SgfMainLine& record) {
  SgfKomi unknown;
  for (const std::string_view name : {"KM", "KO", "KI"}) {
    const SgfProperty* property = record.find(name);
    if (property == nullptr) continue;
    if (const std::optional<WrittenKomi> komi = parse_written_komi(property->value)) {
      if (name == "KI") return {komi->number / 2};
      return komi->is_in_stones ? komi_of_stones(komi->number)
                                : komi_of_number(komi->number, *property, record);
    }
    unknown.doubt = fmt::format("{} cannot be read as a komi", property->quoted());
  }
  return unknown;
}

std::string guessed_komi_note(float guess, const SgfKomi& komi) {
  return fmt::format("Komi {} is a guess, because {}.", guess,
                     komi.doubt.empty() ? "the record states none" : komi.doubt);
}

}  // namespace kiai::go
