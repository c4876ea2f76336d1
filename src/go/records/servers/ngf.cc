// An NGF file is a header with one fact a line, and then a move a line: `PM`, two letters that
// count the moves, the colour, x and y as letters from B, and those two again in reverse.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "base/error.h"
#include "base/text/lines.h"
#include "base/text/text.h"
#include "go/records/servers/builder.h"
#include "go/records/servers/readers.h"

namespace kiai::go {
namespace {

// The line of each fact, counted from the title's.
struct NgfLayout {
  int size, white, black, place, handicap, komi, date;
};

constexpr NgfLayout kNgfLayout{1, 2, 3, 4, 5, 7, 8};
constexpr int kNgfResultLine = 10;
constexpr int kNgfHeaderLines = 12;
// Older files start each of eleven lines with `GI`, and have none for the result.
constexpr NgfLayout kOldNgfLayout{6, 1, 2, 3, 7, 9, 5};
constexpr int kOldNgfHeaderLines = 11;

// "White wins by resign!", "Black wins by 0.5!", "흑 1.5집 승" or "232手完、黒2目半勝ち".
std::string ngf_result(std::string_view sentence) {
  const std::string text = to_lower(sentence.substr(0, sentence.find(">>")));
  const auto find = [&](std::initializer_list<std::string_view> words) {
    std::size_t first = std::string::npos;
    for (const std::string_view word : words) first = std::min(first, text.find(word));
    return first;
  };
  const auto says = [&](std::initializer_list<std::string_view> words) {
    return find(words) != std::string::npos;
  };
  const std::size_t black = find({"black", "黑", "黒", "흑"});
  const std::size_t white = find({"white", "白", "백"});
  if (black == white) return "";
  const std::string winner = (black < white) != says({"lose", "负", "負", "패"}) ? "B+" : "W+";
  if (says({"resign", "中押", "中盘", "中盤", "불계"})) return winner + "R";
  if (says({"time", "時間", "时间", "超时", "시간"})) return winner + "T";

  const std::size_t digits = text.find_first_of("0123456789", std::min(black, white));
  const std::string_view rest = std::string_view(text).substr(std::min(digits, text.size()));
  const float points =
      parse_number<float>(rest.substr(0, rest.find_first_not_of("0123456789."))).value_or(0) +
      (says({"半", "반"}) ? 0.5F : 0);
  return points > 0 ? fmt::format("{}{}", winner, points) : winner;
}

// "name   5D*".
void describe_ngf_player(ServerRecordBuilder& record, std::string_view player,
                         std::string_view name_property, std::string_view rank_property) {
  const std::size_t space = player.rfind(' ');
  record.describe(name_property, player.substr(0, space));
  if (space != std::string_view::npos) record.describe(rank_property, player.substr(space));
}

ServerRecordBuilder start_ngf_record(std::span<const std::string_view> lines, int first_move) {
  const bool is_old = first_move >= kOldNgfHeaderLines && lines[first_move - 1].starts_with("GI");
  const NgfLayout& layout = is_old ? kOldNgfLayout : kNgfLayout;
  const int title = first_move - (is_old ? kOldNgfHeaderLines : kNgfHeaderLines);
  if (title < 0) throw Error("this NGF file lacks part of its header; download it again");
  const auto fact = [&](int line) {
    const std::string_view text = lines[title + line];
    return trim(is_old && text.starts_with("GI") ? text.substr(2) : text);
  };
  const auto number = [&](int line, std::string_view what, float least, float most) {
    const std::optional<float> value = parse_number<float>(fact(line));
    if (value && *value >= least && *value <= most) return *value;
    throw Error(fmt::format("line {}: the {} must be from {} to {}; download the game again",
                            title + line + 1, what, least, most));
  };

  const auto side = static_cast<int>(number(layout.size, "board size", kMinSide, kMaxSide));
  const auto handicap = static_cast<int>(number(layout.handicap, "handicap", 0, 9));
  float komi = number(layout.komi, "komi", -kMaxArea, kMaxArea);
  // An even game's half point is left unsaid.
  if (handicap == 0 && komi == std::floor(komi)) komi += 0.5F;

  ServerRecordBuilder record(side);
  record.describe("RU", "Japanese");
  record.describe("KM", fmt::format("{}", komi));
  record.place_handicap(handicap);
  describe_ngf_player(record, fact(layout.black), "PB", "BR");
  describe_ngf_player(record, fact(layout.white), "PW", "WR");
  if (!is_old) record.describe("RE", ngf_result(fact(kNgfResultLine)));
  record.set_date(fact(layout.date));
  record.describe("GN", fact(0));
  record.describe("PC", fact(layout.place));
  return record;
}

void play_ngf_move(ServerRecordBuilder& record, std::string_view line) {
  if (!is_ngf_move(line)) throw Error("the move is damaged; download the game again");
  const Color color = line[4] == 'B' ? Color::kBlack : Color::kWhite;
  if (line.substr(5, 2) == "AA") return record.pass(color);
  record.play(color, line[5] - 'B', line[6] - 'B');
}

}  // namespace

bool is_ngf_move(std::string_view line) {
  line = trim(line);
  return line.size() == 9 && line.starts_with("PM") && (line[4] == 'B' || line[4] == 'W') &&
         line[5] == line[8] && line[6] == line[7];
}

ParsedRecord read_ngf(const RecordText& game) {
  const std::vector<std::string_view> lines = split_lines(game.text);
  const auto first = static_cast<int>(std::ranges::find_if(lines, is_ngf_move) - lines.begin());
  ServerRecordBuilder record = start_ngf_record(lines, first);
  const std::string_view moves = game.text.substr(lines.at(first).data() - game.text.data());
  record.read_lines({moves, first + 1}, [&](std::string_view line) {
    if (line.starts_with("PM")) play_ngf_move(record, line);
  });
  // The header's last line counts the moves.
  std::string_view count = trim(lines[first - 1]);
  if (count.starts_with("GI")) count.remove_prefix(2);
  return record.finish(record.move_count() < parse_number<int>(count).value_or(0));
}

}  // namespace kiai::go
