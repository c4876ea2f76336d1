#include "go/records/game_file.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "go/records/sgf/komi.h"
#include "go/records/sgf/replay.h"
#include "go/records/sgf/rules.h"

namespace kiai::go {
namespace {

constexpr std::string_view kEncodingAdvice = "name the right encoding with --encoding";

// Empty if the text is beyond doubt.
std::string encoding_doubt(const DecodedText& decoded) {
  if (decoded.evidence == DecodedText::Evidence::kGuess) {
    return fmt::format("text is read as {}, which is a guess", decoded.encoding);
  }
  return decoded.has_bad_bytes ? fmt::format("text is not all valid as {}", decoded.encoding) : "";
}

// Most records that name no rules were played under Japanese ones.
Rules choose_rules(const SgfMainLine& line, const SgfKomi& komi, std::vector<std::string>& notes) {
  if (const std::optional<Rules> stated = line.rules()) return *stated;
  const Rules rules = *named_rules(komi.is_in_stones ? "chinese" : "japanese");
  const SgfProperty* name = line.find("RU");
  notes.push_back(fmt::format(
      "The rules are taken as {}, because {}.", format_sgf_rules(rules),
      name == nullptr ? "the record names none" : name->quoted() + " names none that kiai knows"));
  return rules;
}

GameFile game_file_of(Record record, const KnownRules& known, int stop_before_move = INT_MAX) {
  const SgfMainLine line(record.tree);
  const SgfKomi komi = read_sgf_komi(line);
  Rules rules = known.rules ? *known.rules : choose_rules(line, komi, record.notes);
  Game game = replay_sgf(line, rules, stop_before_move);
  const float usual_komi = line.handicap() > 0 || game.handicap() > 0 ? 0.5F : rules.komi;
  rules.komi = known.komi.value_or(komi.points.value_or(usual_komi));
  game.set_rules(rules);
  const bool is_komi_guessed = !known.komi && (!komi.points || !komi.doubt.empty());
  if (is_komi_guessed) record.notes.push_back(guessed_komi_note(rules.komi, komi));
  return {std::move(record.tree), std::move(game), std::move(record.notes), is_komi_guessed};
}

GameFile good_part_of(Record record, const KnownRules& known) {
  try {
    return game_file_of(record, known);
  } catch (const MoveOnStone& fault) {
    record.notes.push_back(fmt::format(
        "Move {} is on a stone ({}), so only the {} moves before it are read, of {}.",
        fault.number(), fault.what(), fault.number() - 1, record.tree.move_nodes().size()));
    return game_file_of(std::move(record), known, fault.number());
  }
}

}  // namespace

GameFile read_game(const RecordFile& file, int index, const KnownRules& known) {
  if (file.decoded().evidence == DecodedText::Evidence::kNone) {
    throw Error(
        "its text is not UTF-8, and its encoding cannot be told; name it with --encoding, such as "
        "GB18030, Big5, Shift_JIS, EUC-JP, EUC-KR or Windows-1252");
  }
  const std::string doubt = encoding_doubt(file.decoded());
  try {
    GameFile game = good_part_of(file.read(index), known);
    if (!doubt.empty()) {
      game.notes.push_back(fmt::format("The {}; if it looks wrong, {}.", doubt, kEncodingAdvice));
    }
    return game;
  } catch (const Error& error) {
    // The wrong encoding can hide a bracket, or make one.
    if (doubt.empty()) throw;
    throw Error(
        fmt::format("{}. Its {}; if that is wrong, {}", error.what(), doubt, kEncodingAdvice));
  }
}

GameFile read_game_file(std::string_view bytes) {
  require_record_size(bytes);
  Record record = RecordFile(bytes).read(0);
  for (const std::string& note : record.notes) log_line(note);
  return game_file_of(std::move(record), {});
}

}  // namespace kiai::go
