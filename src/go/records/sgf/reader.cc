#include "go/records/sgf/reader.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/log.h"
#include "go/records/record_file.h"
#include "go/records/sgf/komi.h"
#include "go/records/sgf/replay.h"

namespace kiai::go {

void require_record_size(std::string_view bytes) {
  if (bytes.size() <= kMaxSgfBytes) return;
  throw Error(fmt::format("it is larger than {} MiB; save the game in a file of its own",
                          kMaxSgfBytes >> 20));
}

Game read_sgf(std::string_view text, const Rules& defaults, int stop_before_move) {
  require_record_size(text);
  const Record record = RecordFile(text).read(0, Variations::kSkip);
  const SgfMainLine line(record.tree);
  const SgfKomi komi = read_sgf_komi(line);
  Rules rules = line.rules().value_or(defaults);
  rules.komi = komi.points.value_or(komi.is_placeholder ? rules.komi : defaults.komi);
  Game game = replay_sgf(line, rules, stop_before_move);
  for (const std::string& note : record.notes) log_line(note);
  if (!komi.doubt.empty()) log_line(guessed_komi_note(rules.komi, komi));
  return game;
}

}  // namespace kiai::go
