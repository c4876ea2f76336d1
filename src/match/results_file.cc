#include "match/results_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/io/file_endings.h"
#include "base/text/lines.h"
#include "go/notation.h"

namespace kiai::match {
namespace {

using MatchJson = nlohmann::ordered_json;

constexpr const char* kMatchFormat = "kiai-match";
constexpr int kMatchVersion = 1;
constexpr std::string_view kDigestTerm = "the SHA-256 of ";
constexpr std::uintmax_t kMaxMatchBytes = 1 << 30;

// Terms hold paths and commands, which need not be UTF-8.
std::string one_line(const MatchJson& json) {
  return json.dump(-1, ' ', false, MatchJson::error_handler_t::replace);
}

MatchJson encode_match_game(const MatchGame& game) {
  std::string moves;
  for (const go::Game::Step& step : game.game.steps()) {
    moves +=
        go::format_move(std::get<go::Game::Play>(step).move, game.game.position().size()) + ' ';
  }
  const auto thinking = [&](int side) {
    return MatchJson{{"moves", game.thinking[side].moves},
                     {"seconds", game.thinking[side].seconds}};
  };
  return {{"game", game.number},
          {"result", game.result},
          {"outcome", static_cast<int>(game.first_player_outcome)},
          {"distinct", game.is_distinct},
          {"a", thinking(0)},
          {"b", thinking(1)},
          {"moves", trim(moves)}};
}

MatchGame decode_match_game(const MatchJson& json, const MatchConfig& config) {
  go::Game game(config.size, config.rules);
  for (const std::string_view word : split_words(json.at("moves").get_ref<const std::string&>())) {
    const std::optional<go::Move> move = go::parse_move(word, config.size);
    if (!move) throw Error(fmt::format("'{:.20}' is no move", word));
    game.play(game.position().to_move(), *move);
  }
  const auto thinking = [&](const char* side) {
    return Thinking{json.at(side).at("moves"), json.at(side).at("seconds")};
  };
  return {json.at("game"),    std::move(game),     json.at("result"),
          json.at("outcome"), json.at("distinct"), {thinking("a"), thinking("b")}};
}

Descriptor lock_match_file(const Path& path) {
  if (!std::filesystem::exists(path)) {
    require_fitting_ending(path.string(), {".jsonl", ".json", ".txt"},
                           "results are lines of JSON, so name them NAME.jsonl");
  }
  if (path.has_parent_path()) make_directory(path.parent_path());
  std::optional<Descriptor> lock = try_lock_file(path);
  if (!lock) throw Error(fmt::format("another match is using {}; wait for it", path.string()));
  return std::move(*lock);
}

// The first release stored no digests. Its built-in nets are known, though, and `builtin` then
// stood for one of the other two.
void add_digests_of_first_release(Settings& terms) {
  constexpr const char* kOf9x9 = "8db7958722de33507f7e682b2dc4ac3be17584024a631f604a9d3ffa07bcc6fd";
  constexpr const char* kOfAll = "a4dc640fe756297d234dd027beb0207479b3b25f45d0c35a2988b2e06cba59f8";
  const auto has = [&](const char* name, const std::string& value) {
    return terms.contains(name) && terms.at(name) == value;
  };
  for (const auto& [net, digest] : Settings{{"builtin", has("size", "9x9") ? kOf9x9 : kOfAll},
                                            {"builtin:9x9", kOf9x9},
                                            {"builtin:all", kOfAll}}) {
    if (has("A", net) || has("B", net) || has("openings", net)) {
      terms.try_emplace(std::string(kDigestTerm) + net, digest);
    }
  }
}

}  // namespace

MatchFile::MatchFile(Path path)
    : path_(std::move(path)),
      lock_(lock_match_file(path_)),
      text_(read_file(path_, kMaxMatchBytes)) {
  if (text_.empty()) return;
  try {
    const MatchJson header = MatchJson::parse(text_.substr(0, text_.find('\n')));
    if (header.at("format") == kMatchFormat && header.at("version") == kMatchVersion) {
      terms_ = header.at("terms").get<Settings>();
      add_digests_of_first_release(terms_);
    }
  } catch (const MatchJson::exception&) {
    terms_.clear();
  }
  if (!terms_.empty()) return;
  throw Error(fmt::format("{} holds no match results of version {}; name another file",
                          path_.string(), kMatchVersion));
}

std::vector<MatchGame> MatchFile::resume(Settings terms, const MatchConfig& config,
                                         const FileDigests& files) {
  for (const auto& [name, digest] : files) terms[std::string(kDigestTerm) + name] = digest;
  if (terms_.empty()) {
    terms_ = terms;
    append(one_line({{"format", kMatchFormat}, {"version", kMatchVersion}, {"terms", terms}}));
    return {};
  }
  require_terms(terms);
  const std::string text = std::exchange(text_, {});
  const std::vector<std::string_view> lines = split_lines(text);
  std::vector<MatchGame> games;
  std::set<int> numbers;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = trim(lines[i]);
    // A crash can leave part of a last line. That game is played again.
    const bool is_torn = i + 1 == lines.size() && !text.ends_with('\n') && !MatchJson::accept(line);
    if (line.empty() || is_torn) continue;
    size_ = line.data() + line.size() - text.data();
    if (i == 0) continue;
    try {
      games.push_back(decode_match_game(MatchJson::parse(line), config));
      if (games.back().number < 0 || !numbers.insert(games.back().number).second) {
        throw Error("its number is negative or taken");
      }
    } catch (const std::exception& error) {
      throw Error(fmt::format("{}, line {}: {}; delete the line to play that game again",
                              path_.string(), i + 1, error.what()));
    }
  }
  return games;
}

void MatchFile::add(const MatchGame& game) { append(one_line(encode_match_game(game))); }

// A term that only the file or only the match has was added or removed by a version of kiai, and is
// not compared. The same net may have another name, as when a new one has become `builtin`.
void MatchFile::require_terms(const Settings& terms) const {
  const auto digest_in = [](const Settings& all, const std::string& net) {
    const auto found = all.find(std::string(kDigestTerm) + net);
    return found == all.end() ? "" : found->second;
  };
  for (const auto& [name, value] : terms) {
    const auto stored = terms_.find(MatchJson::parse(one_line(name)).get<std::string>());
    if (stored == terms_.end() || one_line(stored->second) == one_line(value)) continue;
    const std::string digest = digest_in(terms, value);
    if (!digest.empty() && digest == digest_in(terms_, stored->second)) continue;
    if (name.starts_with(kDigestTerm)) {
      throw UsageError(fmt::format(
          "{} has changed since the games in {} were played; restore it, give the old net's "
          "present name, such as builtin:all or builtin:9x9, or move those results away",
          name.substr(kDigestTerm.size()), path_.string()));
    }
    throw UsageError(fmt::format(
        "{} holds a match with {} '{}', not '{}'; repeat its settings or name another file",
        path_.string(), name, stored->second, value));
  }
}

void MatchFile::append(const std::string& line) {
  const std::string bytes = (size_ > 0 ? "\n" : "") + line;
  const auto end = static_cast<std::int64_t>(size_);
  if (lock_.truncate(end) && lock_.write_all(bytes + '\n') && lock_.sync()) {
    size_ += bytes.size();
    return;
  }
  const std::string cause = last_system_error();
  lock_.truncate(end);
  throw Error(fmt::format("cannot write {}: {}; make room and run the command again",
                          path_.string(), cause));
}

}  // namespace kiai::match
