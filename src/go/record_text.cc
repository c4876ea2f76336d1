#include "go/record_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/charset.h"
#include "base/error.h"
#include "base/text.h"
#include "go/sgf_encoding.h"

namespace kiai {
namespace {

// Black, white, dan, kyu, win, game and board, in Chinese, Japanese and Korean.
constexpr auto kWordsOfGo = std::to_array<std::string_view>(
    {"黑", "黒", "白", "段", "级", "級", "胜", "勝", "局", "棋", "碁",
     "盘", "盤", "目", "흑", "백", "단", "급", "승", "국", "둑", "집"});

// Part of a name, and the superset that files of that name really use.
constexpr auto kEncodingAliases =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"jis", "CP932"},
                                                                  {"kanji", "CP932"},
                                                                  {"31j", "CP932"},
                                                                  {"gb", "GB18030"},
                                                                  {"936", "GB18030"},
                                                                  {"big", "BIG5"},
                                                                  {"kr", "CP949"},
                                                                  {"5601", "CP949"},
                                                                  {"949", "CP949"}});

std::string iconv_name(std::string_view name) {
  std::string lower = to_lower(trim(name));
  for (const auto& [part, superset] : kEncodingAliases) {
    if (lower.find(part) != std::string::npos) return std::string(superset);
  }
  const bool is_plain =
      lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
  return is_plain ? lower : "";
}

int count_in(std::string_view text, std::string_view word) {
  int count = 0;
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    ++count;
  }
  return count;
}

int plausibility(std::string_view text) {
  int words = 0;
  for (const std::string_view word : kWordsOfGo) words += count_in(text, word);
  return words - count_in(text, kUndecodable);
}

}  // namespace

std::vector<std::string> likely_encodings(std::string_view bytes, std::string_view expected) {
  if (bytes.starts_with("\xff\xfe")) return {"UTF-16LE"};
  if (bytes.starts_with("\xfe\xff")) return {"UTF-16BE"};
  if (bytes.starts_with("\xef\xbb\xbf") || is_utf8(bytes)) return {"UTF-8"};

  constexpr std::size_t kSampleBytes = 64 << 10;
  constexpr int kWordsToOverrule = 2;
  std::vector<std::pair<int, std::string>> scored;
  const auto consider = [&](const std::string& name, int head_start) {
    if (const auto text = decode_text(bytes.substr(0, kSampleBytes), name)) {
      scored.emplace_back(head_start + plausibility(*text), name);
    }
  };
  if (const std::string name = iconv_name(expected); !name.empty()) {
    consider(name, kWordsToOverrule);
  }
  for (const char* name : {"WINDOWS-1252", "UTF-8", "GB18030", "CP949", "CP932", "BIG5"}) {
    consider(name, 0);
  }
  std::ranges::stable_sort(scored, [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<std::string> names(scored.size());
  std::ranges::transform(scored, names.begin(), [](const auto& one) { return one.second; });
  return names;
}

std::string to_utf8(std::string_view bytes, const std::string& encoding) {
  const std::optional<std::string> decoded = decode_text(bytes, encoding);
  if (!decoded) throw Error(fmt::format("this system cannot read {}; save it as UTF-8", encoding));
  std::string_view rest = *decoded;
  if (rest.starts_with("\uFEFF")) rest.remove_prefix(3);
  // glibc lets through code points that Unicode does not have.
  std::string text;
  while (!rest.empty()) {
    const int length = utf8_character_bytes(rest);
    text += length == 0 ? kUndecodable : rest.substr(0, length);
    rest.remove_prefix(std::max(length, 1));
  }
  return text;
}

}  // namespace kiai
