#include "library/store/index.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/text/json.h"
#include "base/text/lines.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "library/game/origin.h"

namespace kiai::library {
namespace {

// Raise it whenever a summary would come out differently.
constexpr int kIndexVersion = 1;
constexpr const char* kIndexName = ".index.json";
constexpr std::uintmax_t kMaxIndexBytes = 1 << 30;

// Each struct is stored as the list of its fields, since keys would triple the file.
auto fields_of(FileState& it) { return std::tie(it.ticks, it.bytes); }
auto fields_of(DrillState& it) { return std::tie(it.successes, it.due_day, it.first_day); }
auto fields_of(Losses& it) { return std::tie(it.moves, it.points); }
auto fields_of(Moment& it) {
  return std::tie(it.node, it.number, it.points_lost, it.kind, it.played, it.better, it.drill);
}
auto fields_of(SideSummary& it) {
  return std::tie(it.name, it.rank, it.by_phase, it.by_kind, it.moments);
}
auto fields_of(GameSummary& it) {
  return std::tie(it.sides, it.day, it.result, it.event, it.width, it.height, it.moves,
                  it.is_reviewed, it.has_score, it.arrival_hash, it.arrival_seconds,
                  it.original_hash, it.match, it.fault);
}

std::string heading_of(std::string_view games) {
  return fmt::format("kiai-library-index {} {}\n", kIndexVersion, content_hash(games));
}

template <class T>
concept HasFields = requires(T& value) { fields_of(value); };

}  // namespace

template <HasFields T>
void to_json(nlohmann::json& json, T value) {
  json = nlohmann::json::array();
  std::apply([&](const auto&... field) { (json.push_back(field), ...); }, fields_of(value));
}

template <HasFields T>
void from_json(const nlohmann::json& json, T& value) {
  std::size_t next = 0;
  std::apply([&](auto&... field) { (json.at(next++).get_to(field), ...); }, fields_of(value));
}

std::optional<FileState> state_of_file(const Path& path) {
  std::error_code failure;
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(path, failure)))
    return std::nullopt;
  const auto time = std::filesystem::last_write_time(path, failure).time_since_epoch();
  return FileState{static_cast<std::int64_t>(time.count()),
                   std::filesystem::file_size(path, failure)};
}

bool is_game_name(const std::string& name) {
  return is_utf8(name) && !name.starts_with('.') && name.find('\0') == std::string::npos &&
         to_lower(name).ends_with(".sgf") && Path(name).filename().string() == name;
}

Index::Index(Path folder) : folder_(std::move(folder)) { load(); }

// The games follow a line with the version and their checksum. What does not fit is made again.
void Index::load() {
  if (!state_of_file(folder_ / kIndexName)) return;
  std::string text;
  try {
    text = read_file(folder_ / kIndexName, kMaxIndexBytes);
  } catch (const Error&) {
    return;
  }
  const std::string_view games = std::string_view(text).substr(text.find('\n') + 1);
  if (!text.starts_with(heading_of(games))) return;
  for (const std::string_view line : split_lines(games)) {
    const nlohmann::json entry = nlohmann::json::parse(line);
    put(entry.at(0), entry.at(1), entry.at(2), entry.at(3));
  }
  is_saved_ = true;
}

void Index::save() {
  std::string games;
  for (const auto& [id, entry] : entries_) {
    games +=
        dump_json(nlohmann::json::array({id, entry.state, entry.hash, entry.game.summary})) + '\n';
  }
  write_file_atomically(folder_ / kIndexName, heading_of(games) + games);
  is_saved_ = true;
}

std::vector<std::string> Index::scan() {
  std::set<std::string> current;
  std::vector<std::string> unread;
  std::error_code failure;
  for (const Path& path : std::filesystem::directory_iterator(folder_, failure)) {
    const std::string id = path.filename().string();
    const std::optional<FileState> state = is_game_name(id) ? state_of_file(path) : std::nullopt;
    if (!state) continue;
    const auto known = entries_.find(id);
    if (known != entries_.end() && known->second.state == *state) {
      current.insert(id);
    } else {
      unread.push_back(id);
    }
  }
  if (failure && failure != std::errc::no_such_file_or_directory) {
    throw Error(fmt::format("cannot read the library {}: {}", folder_.string(), failure.message()));
  }
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const std::string id = (entry++)->first;
    if (!current.contains(id)) erase(id);
  }
  return unread;
}

void Index::put(const std::string& id, FileState state, std::string hash, GameSummary summary) {
  erase(id);
  hashes_with_ids_.emplace(hash, id);
  hashes_with_ids_.emplace(summary.arrival_hash, id);
  entries_.emplace(id, Entry{state, {id, std::move(summary)}, std::move(hash)});
  is_saved_ = false;
}

void Index::erase(const std::string& id) {
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) return;
  hashes_with_ids_.erase({entry->second.hash, id});
  hashes_with_ids_.erase({entry->second.game.summary.arrival_hash, id});
  entries_.erase(entry);
  is_saved_ = false;
}

std::vector<const ListedGame*> Index::games() const {
  std::vector<const ListedGame*> games;
  games.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) games.push_back(&entry.game);
  return games;
}

const std::string* Index::find_content(const std::string& hash) const {
  const auto found = hashes_with_ids_.lower_bound({hash, ""});
  return found != hashes_with_ids_.end() && found->first == hash ? &found->second : nullptr;
}

}  // namespace kiai::library
