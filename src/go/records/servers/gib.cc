// A GIB file is a header of `\[KEY=VALUE\]` lines, and then a command a line:
//   INI 0 1 HANDICAP &4      STO 0 NUMBER COLOUR X Y      SKI 0 NUMBER
#include <fmt/format.h>

#include <optional>
#include <span>

#include "base/error.h"
#include "base/text/text.h"
#include "go/records/servers/builder.h"
#include "go/records/servers/readers.h"

namespace kiai::go {
namespace {

std::string_view text_between(std::string_view text, std::string_view open,
                              std::string_view close) {
  const std::size_t at = text.find(open);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + open.size());
  return trim(text.substr(0, text.find(close)));
}

std::string_view gib_field(std::string_view text, std::string_view key) {
  return text_between(text, fmt::format("\\[{}=", key), "\\]");
}

// GAMEINFOMAIN holds `KEY:NUMBER,...`, and some of them have a field of their own too.
std::optional<int> gib_number(std::string_view text, std::string_view key) {
  const std::string facts = fmt::format(",{}", gib_field(text, "GAMEINFOMAIN"));
  const auto number = parse_number<int>(text_between(facts, fmt::format(",{}:", key), ","));
  return number ? number : parse_number<int>(gib_field(text, fmt::format("GAME{}", key)));
}

std::string gib_result(std::string_view text) {
  const int kind = gib_number(text, "GRLT").value_or(-1);
  const int tenths = gib_number(text, "ZIPSU").value_or(0);
  const std::string margin = tenths > 0 ? fmt::format("{}", tenths / 10.0) : "";
  if (kind == 0 || kind == 1) return (kind == 0 ? "B+" : "W+") + margin;
  if (kind == 3 || kind == 4) return kind == 3 ? "B+R" : "W+R";
  if (kind == 7 || kind == 8) return kind == 7 ? "B+T" : "W+T";
  return "";
}

// "name (3D)".
void describe_gib_player(ServerRecordBuilder& record, std::string_view player,
                         std::string_view name_property, std::string_view rank_property) {
  const std::size_t open = player.ends_with(')') ? player.rfind('(') : std::string_view::npos;
  record.describe(name_property, player.substr(0, open));
  if (open == std::string_view::npos) return;
  record.describe(rank_property, player.substr(open + 1, player.size() - open - 2));
}

void describe_gib_game(ServerRecordBuilder& record, std::string_view text) {
  record.describe("RU", "Japanese");
  // Black pays GONGJE, in tenths of a point, and White pays DUM.
  const std::optional<int> tenths = gib_number(text, "GONGJE");
  const std::optional<int> reverse = gib_number(text, "DUM");
  if (tenths || reverse) {
    record.describe("KM", fmt::format("{}", tenths.value_or(0) / 10.0 - reverse.value_or(0)));
  }
  describe_gib_player(record, gib_field(text, "GAMEBLACKNAME"), "PB", "BR");
  describe_gib_player(record, gib_field(text, "GAMEWHITENAME"), "PW", "WR");
  record.describe("RE", gib_result(text));
  record.set_date(gib_field(text, "GAMEDATE"));
  record.describe("GN", gib_field(text, "GAMENAME"));
  record.describe("PC", gib_field(text, "GAMEPLACE"));
  record.describe("GC", gib_field(text, "GAMECOMMENT"));
}

int gib_argument(std::span<const std::string_view> words, std::size_t index) {
  const auto number = index < words.size() ? parse_number<int>(words[index]) : std::nullopt;
  if (!number) throw Error(fmt::format("{} lacks a number; download the game again", words[0]));
  return *number;
}

void play_gib_stone(ServerRecordBuilder& record, std::span<const std::string_view> words) {
  const int color = gib_argument(words, 3);
  if (color != 1 && color != 2) throw Error("the stone has no colour; download the game again");
  record.play(color == 1 ? Color::kBlack : Color::kWhite, gib_argument(words, 4),
              gib_argument(words, 5));
}

}  // namespace

bool opens_gib(std::string_view line) { return trim(line) == "\\HS"; }

ParsedRecord read_gib(const RecordText& game) {
  constexpr int kTygemSide = 19;
  ServerRecordBuilder record(kTygemSide);
  describe_gib_game(record, game.text);
  // In a file without its end, the last line may have lost the last digit of a move.
  const std::size_t end = game.text.find("\\GE");
  const bool is_cut_off = end == std::string_view::npos;
  const std::string_view whole_lines = game.text.substr(0, game.text.rfind('\n', end) + 1);
  bool has_begun = false;
  record.read_lines({whole_lines, game.first_line}, [&](std::string_view line) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.empty()) return;
    if (words[0] == "INI") {
      if (!has_begun) record.place_handicap(gib_argument(words, 3));
    } else if (words[0] == "STO") {
      play_gib_stone(record, words);
    } else if (words[0] == "SKI") {
      record.pass(record.to_move());
    } else {
      return;
    }
    has_begun = true;
  });
  if (!has_begun) throw Error("this GIB file has a header but no game; download it again");
  return record.finish(is_cut_off);
}

}  // namespace kiai::go
