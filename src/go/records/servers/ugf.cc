// A UGF file has sections. [Header] holds `Key=Value,Value` lines, and [Data] a move a line, as in
// `QP,B1,1,0`: the column and the row, the colour and the player, the move's number, and its time.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/error.h"
#include "base/text/lines.h"
#include "base/text/text.h"
#include "go/notation.h"
#include "go/records/servers/builder.h"
#include "go/records/servers/readers.h"

namespace kiai::go {
namespace {

// From the value at `index` to the end.
std::string_view ugf_values_from(std::string_view values, int index) {
  for (; index > 0; --index) {
    const std::size_t comma = values.find(',');
    values = comma == std::string_view::npos ? "" : values.substr(comma + 1);
  }
  return trim(values);
}

std::string_view ugf_value(std::string_view values, int index) {
  values = ugf_values_from(values, index);
  return trim(values.substr(0, values.find(',')));
}

// By key, in lower case.
using UgfHeader = std::map<std::string, std::string_view>;

UgfHeader read_ugf_header(std::string_view text) {
  UgfHeader header;
  for (const std::string_view line : split_lines(text)) {
    if (trim(line).starts_with('[') && !opens_ugf(line)) break;
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    header[to_lower(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1));
  }
  return header;
}

// "W,3.50", "B,C" for a resignation, or "D".
std::string ugf_result(std::string_view values) {
  const std::string winner = to_lower(ugf_value(values, 0));
  if (winner != "b" && winner != "w") return winner == "d" ? "0" : "";
  const std::string sign = winner == "b" ? "B+" : "W+";
  const std::string how = to_lower(ugf_value(values, 1));
  if (how.starts_with('c')) return sign + 'R';
  if (how.starts_with('t')) return sign + 'T';
  if (how.starts_with('f')) return sign + 'F';
  const float points = parse_number<float>(how).value_or(0);
  return points > 0 ? fmt::format("{}{}", sign, points) : sign;
}

// "2024,Club night," has the edition, the event and the round.
std::string ugf_event(std::string_view values) {
  std::string spaced(values);
  std::ranges::replace(spaced, ',', ' ');
  return fmt::format("{}", fmt::join(split_words(spaced), " "));
}

void describe_ugf_game(ServerRecordBuilder& record, UgfHeader& header) {
  const std::string rule = to_lower(header["rule"]);
  const bool is_chinese = rule == "ch" || rule == "chn";
  record.describe("RU", rule == "jpn" ? "Japanese" : is_chinese ? "Chinese" : header["rule"]);
  record.describe("KM", ugf_values_from(header["hdcp"], 1));
  const std::string_view handicap = ugf_value(header["hdcp"], 0);
  if (handicap != "0") record.describe("HA", handicap);
  record.describe("PB", ugf_value(header["playerb"], 0));
  record.describe("BR", ugf_value(header["playerb"], 1));
  record.describe("PW", ugf_value(header["playerw"], 0));
  record.describe("WR", ugf_value(header["playerw"], 1));
  record.describe("RE", ugf_result(header["winner"]));
  record.set_date(header["date"]);
  record.describe("EV", ugf_event(header["title"]));
  record.describe("PC", header["place"]);
  record.describe("GC", header["comment"]);
  record.describe("CP", header["copyright"]);
}

// Move 0 is a handicap stone, and a column of Y or Z is a pass.
void play_ugf_move(ServerRecordBuilder& record, std::string_view line, int side, bool counts_up) {
  const std::string point = to_lower(ugf_value(line, 0));
  const std::optional<Color> color = parse_color(ugf_value(line, 1).substr(0, 1));
  const std::optional<int> number = parse_number<int>(ugf_value(line, 2));
  const bool is_pass = point.starts_with('y') || point.starts_with('z');
  if (point.size() != 2 || !number || (!color && !is_pass)) {
    throw Error("the move is damaged; download the game again");
  }
  if (is_pass) return record.pass(color.value_or(record.to_move()));
  const int x = point[0] - 'a';
  const int y = counts_up ? side - 1 - (point[1] - 'a') : point[1] - 'a';
  if (*number == 0 && record.move_count() == 0) return record.set_up(*color, x, y);
  record.play(*color, x, y);
}

}  // namespace

bool opens_ugf(std::string_view line) { return to_lower(trim(line)) == "[header]"; }

ParsedRecord read_ugf(const RecordText& game) {
  UgfHeader header = read_ugf_header(game.text);
  const int side = header["size"].empty() ? 19 : parse_number<int>(header["size"]).value_or(0);
  if (side < kMinSide || side > kMaxSide) {
    throw Error(fmt::format("its Size must be from {} to {}", kMinSide, kMaxSide));
  }
  ServerRecordBuilder record(side);
  describe_ugf_game(record, header);
  const bool counts_up = to_lower(header["coordinatetype"]) == "igs";
  bool has_data = false;
  bool is_in_data = false;
  record.read_lines(game, [&](std::string_view line) {
    if (line.starts_with('[')) {
      is_in_data = to_lower(line) == "[data]";
      has_data |= is_in_data;
    } else if (is_in_data && !line.empty() && line.find_first_of(".#;") != 0) {
      play_ugf_move(record, line, side, counts_up);
    }
  });
  if (!has_data) throw Error("this UGF file has a header but no game; download it again");
  return record.finish(record.move_count() < parse_number<int>(header["moves"]).value_or(0));
}

}  // namespace kiai::go
