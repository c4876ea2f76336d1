#include "go/records/record_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/text/lines.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "go/notation.h"
#include "go/records/servers/readers.h"
#include "go/records/sgf/main_line.h"
#include "go/records/sgf/reader.h"
#include "go/rules/handicap.h"

namespace kiai::go {
namespace {

// A format whose games each open with a line of their own.
struct ServerFormat {
  bool (*opens_game)(std::string_view line);
  ParsedRecord (*read)(const RecordText& game);
};

constexpr std::array kServerFormats{ServerFormat{opens_gib, read_gib},
                                    ServerFormat{opens_ugf, read_ugf}};

// So much of a file is enough to tell its format.
constexpr std::size_t kHeadBytes = 64 << 10;

// SGF's CA or UGF's Lang. It is found by searching, because what stands before it cannot be parsed
// without it. It matters only in text that is not UTF-8, so a label of Unicode or ASCII is wrong.
std::string_view stated_encoding(std::string_view bytes) {
  for (const std::string_view key : {"CA[", "Lang="}) {
    const std::size_t at = bytes.find(key);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = bytes.substr(at + key.size());
    const std::string_view label = trim(rest.substr(0, rest.find_first_of("]\r\n")));
    const std::string lower = to_lower(label);
    return lower.starts_with("utf") || lower.ends_with("ascii") ? "" : label;
  }
  return "";
}

// Where the last tree in `bytes` opens, with the byte-order mark that its own file may have had.
std::size_t last_opening(std::string_view bytes) {
  for (std::size_t at = bytes.size(); at-- > 0;) {
    if (bytes[at] != '(' || !trim(bytes.substr(at + 1)).starts_with(';')) continue;
    return bytes.substr(0, at).ends_with(kByteOrderMark) ? at - kByteOrderMark.size() : at;
  }
  return std::string_view::npos;
}

// Cuts SGF files that were joined apart again, ahead of each game whose CA differs from the last.
std::vector<std::string_view> split_by_label(std::string_view bytes) {
  constexpr std::string_view kKey = "CA[";
  constexpr std::size_t kLongestLabel = 40;
  std::vector<std::string_view> parts{bytes};
  std::string_view current;
  for (std::size_t from = 0, at = 0; (at = bytes.find(kKey, from)) != std::string_view::npos;) {
    const std::string_view before = bytes.substr(from, at - from);
    from = at + kKey.size();
    std::string_view label = bytes.substr(from, kLongestLabel);
    label = label.substr(0, label.find(']'));
    if (label == current || !is_known_encoding(label)) continue;
    const std::size_t opening = last_opening(before);
    if (std::exchange(current, label).empty() || opening == std::string_view::npos) continue;
    const std::string_view rest = bytes.substr(at - before.size() + opening);
    parts.back().remove_suffix(rest.size());
    parts.push_back(rest);
  }
  return parts;
}

// Decodes each part by its own label, and reports the encoding that is most in doubt.
DecodedText decode_games(std::string_view bytes, std::string_view encoding) {
  const auto doubt = [](const DecodedText& part) {
    return std::pair(part.evidence, part.has_bad_bytes);
  };
  DecodedText whole;
  std::string text;
  for (const std::string_view part : split_by_label(bytes)) {
    DecodedText decoded = decode_text(part, encoding.empty() ? stated_encoding(part) : encoding);
    text += decoded.text;
    if (doubt(decoded) >= doubt(whole)) whole = std::move(decoded);
  }
  whole.text = std::move(text);
  return whole;
}

// Other INI files have a [Header] too.
bool is_only_in_ugf(std::string_view line) {
  const std::string lower = to_lower(trim(line));
  return std::ranges::any_of(std::array{"[data]", "ver=ugf", "hdcp=", "playerb=", "playerw="},
                             [&](const char* start) { return lower.starts_with(start); });
}

// Old Macs end lines with CR alone.
void mend_line_ends(std::string& text) {
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
}

std::vector<RecordText> split_server_games(std::string_view text, const ServerFormat& format) {
  std::vector<RecordText> games;
  int number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (!format.opens_game(line)) continue;
    const std::string_view rest = text.substr(line.data() - text.data());
    if (!games.empty()) games.back().text.remove_suffix(rest.size());
    games.push_back({rest, number});
  }
  return games;
}

// The Nihon Ki-in has names of its own for these. In standard SGF, TE[1] or TE[2] marks a tesuji.
void add_standard_properties(SgfNode& root) {
  for (const auto& [theirs, standard] : {std::pair{"RD", "DT"}, {"TE", "EV"}}) {
    const std::string text = root.text(theirs);
    if (text.size() <= 1 || !root.text(standard).empty()) continue;
    root.remove(standard);
    root.add(standard, text);
  }
  // First, so that other programs know it before they meet any text.
  root.remove("CA");
  root.properties.insert(root.properties.begin(), {"CA", {"UTF-8"}});
}

// Fox states a handicap and leaves out its stones. Elsewhere Black's first moves place them, and
// White may pass in between.
bool lacks_handicap_stones(const SgfMainLine& line) {
  if (line.handicap() < 2 || line.has_set_up_before_moves()) return false;
  if (const SgfProperty* move = line.first_move()) {
    return move->mover() == Color::kWhite && !move->is_pass();
  }
  const SgfProperty* turn = line.find("PL");
  return turn == nullptr || parse_color(turn->value) == Color::kWhite;
}

void add_handicap_stones(Record& record) {
  const SgfMainLine line(record.tree);
  if (!lacks_handicap_stones(line)) return;
  const int count = line.handicap();
  const BoardSize size = line.size();
  if (count > max_fixed_handicap(size)) {
    throw Error(line.find("HA")->complaint(
        "the record does not say where these stones stand; add them with AB"));
  }
  std::string names;
  for (const Point point : fixed_handicap_points(size, count)) {
    record.tree.root().add("AB", sgf_coordinates(point, size));
    names += ' ' + format_move(point, size);
  }
  record.notes.push_back(fmt::format(
      "The record leaves out its {} handicap stones, so they stand on the fixed points:{}.", count,
      names));
}

}  // namespace

RecordFile::RecordFile(std::string_view bytes, std::string_view encoding)
    : decoded_(decode_games(bytes, encoding)) {
  mend_line_ends(decoded_.text);
  const std::string_view text = decoded_.text;
  if (!trim(text).starts_with("(;")) {
    const std::vector<std::string_view> head = split_lines(text.substr(0, kHeadBytes));
    for (const ServerFormat& format : kServerFormats) {
      if (std::ranges::none_of(head, format.opens_game)) continue;
      read_server_record_ = format.read;
      games_ = split_server_games(text, format);
    }
    if (games_.empty() && std::ranges::any_of(head, is_ngf_move)) {
      read_server_record_ = read_ngf;
      games_ = {{text}};
    }
  }
  if (read_server_record_ == nullptr) games_ = split_sgf_games(text);
  if (!games_.empty()) return;
  const bool is_unread = decoded_.evidence == DecodedText::Evidence::kNone;
  throw Error(fmt::format("it holds no game; give an SGF, GIB, NGF or UGF file{}",
                          is_unread ? ", or name its encoding with --encoding" : ""));
}

Record RecordFile::read(int index, Variations variations) const {
  const RecordText& game = games_[index];
  require_record_size(game.text);
  ParsedRecord parsed =
      read_server_record_ != nullptr ? read_server_record_(game) : parse_sgf(game, variations);
  Record record{std::move(parsed.tree)};
  const SgfMainLine line(record.tree);
  if (const SgfProperty* kind = line.find("GM"); kind != nullptr && kind->value != "1") {
    throw Error(kind->complaint("not a game of Go, which is GM[1]"));
  }
  const std::size_t moves = record.tree.move_nodes().size();
  if (parsed.is_cut_off) {
    record.notes.push_back(fmt::format(
        "The record is cut off: it has {} moves, and whatever followed them is missing.", moves));
  }
  if (game.stray_moves > 0) {
    record.notes.push_back(fmt::format(
        "The ) on line {} ends the record after {} moves, so {} more that stand outside it are "
        "missing; check for a stray parenthesis.",
        game.first_line + std::ranges::count(game.text, '\n'), moves, game.stray_moves));
  }
  add_standard_properties(record.tree.root());
  add_handicap_stones(record);
  return record;
}

bool starts_like_record(std::string_view first_bytes) {
  std::string text = decode_text(first_bytes, "UTF-8").text;
  if (trim(text).substr(0, 64).find('\0') != std::string_view::npos) return false;
  mend_line_ends(text);
  const std::vector<std::string_view> lines = split_lines(text);
  const auto has = [&](bool (*is_wanted)(std::string_view)) {
    return std::ranges::any_of(lines, is_wanted);
  };
  if (has(opens_gib) || has(is_ngf_move) || (has(opens_ugf) && has(is_only_in_ugf))) return true;
  // Source code and prose have parentheses too, but no properties in them.
  return std::ranges::any_of(split_sgf_games(text), [](const RecordText& game) {
    return std::ranges::any_of(
        std::array{"GM[1]", "SZ[", ";B[", ";W[", "PB[", "SiZe[", "Black["},
        [&](const char* name) { return game.text.find(name) != std::string_view::npos; });
  });
}

}  // namespace kiai::go
