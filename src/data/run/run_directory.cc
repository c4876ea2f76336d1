#include "data/run/run_directory.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text/text.h"
#include "data/run/chunk_journal.h"
#include "data/run/run_history.h"
#include "data/run/tensorboard.h"
#include "net/formats/net_file.h"

namespace kiai::data {
namespace {

namespace fs = std::filesystem;

// Room for SQLite's log and shared memory.
constexpr std::int64_t kIndexLogBytes = 512 << 10;

// Empty if another process holds one of them.
std::vector<Descriptor> try_locks(const Path& path, RunDirectory::Part part) {
  using enum RunDirectory::Part;
  std::vector<Descriptor> locks;
  for (const auto& [needless_for, name] : {std::pair{kGames, "lock"}, {kNets, "games.lock"}}) {
    if (part == needless_for) continue;
    std::optional<Descriptor> lock = try_lock_file(path / name);
    if (!lock) return {};
    locks.push_back(std::move(*lock));
  }
  return locks;
}

std::vector<Descriptor> take_locks(const Path& path, RunDirectory::Part part) {
  std::vector<Descriptor> locks = try_locks(path, part);
  if (!locks.empty()) return locks;
  throw Error(fmt::format("another kiai process is using {}; stop it, or choose another directory",
                          path.string()));
}

// Does nothing if there is no such file.
void move_aside(const Path& run, const Path& name) {
  if (!fs::exists(run / name)) return;
  const Path folder = run / RunDirectory::kSetAsideName;
  make_directory(folder);
  Path target = folder / name.filename();
  for (int copy = 2; fs::exists(target); ++copy) {
    target = folder / fmt::format("{}-{}", copy, name.filename().string());
  }
  fs::rename(run / name, target);
}

// A copy of a live run may have SQLite's log from another moment than the database. The database
// alone is then usually sound, and what it lacks of the chunks and nets is found again.
RunIndex open_index(const Path& run, RunDirectory::Part part) {
  const std::string name = RunIndex::kFileName;
  if (part == RunDirectory::Part::kWhole && Database::is_corrupt(run / name)) {
    move_aside(run, name + "-wal");
    fs::remove(run / (name + "-shm"));
    const bool is_lost = Database::is_corrupt(run / name);
    if (is_lost) move_aside(run, name);
    log_line(fmt::format(
        "{} is inconsistent, as in a copy of a live run. Rebuilding it from the games and nets, "
        "without {} ratings; the old files are in {}.",
        (run / name).string(), is_lost ? "its" : "the newest",
        (run / RunDirectory::kSetAsideName).string()));
  }
  return {run, /*create=*/true};
}

Error damaged_chunk(const Path& file, std::string_view cause) {
  return Error(fmt::format(
      "the chunk {} is damaged: {}. Restore it from a copy, or move it away to go on without its "
      "games",
      file.string(), cause));
}

Chunk decode_chunk_file(const Path& file, std::string_view bytes) {
  try {
    return decode_chunk(bytes);
  } catch (const Error& error) {
    throw damaged_chunk(file, error.what());
  }
}

ChunkEntry describe(const Chunk& chunk, std::string_view bytes) {
  return {chunk.first_game,  std::ssize(chunk.games), chunk.first_row,
          chunk.row_count(), std::ssize(bytes),       to_hex(sha256(bytes))};
}

// Empty for a file that no run wrote, which is left alone.
std::optional<NetEntry> describe_net(const Path& file) {
  try {
    const std::string bytes = read_file(file, net::kMaxNetBytes);
    net::Metadata provenance = net::decode_net(bytes).provenance;
    const auto count = [](std::string_view text) {
      return parse_number<std::int64_t>(text).value_or(0);
    };
    const std::string name = file.filename().string();
    return NetEntry{.number = count(name.substr(0, name.find('-'))),
                    .games = count(provenance["games"]),
                    .rows = count(provenance["rows"]),
                    .steps = count(provenance["steps"]),
                    .seconds = parse_number<double>(provenance["seconds"]).value_or(0),
                    .bytes = std::ssize(bytes),
                    .sha256 = to_hex(sha256(bytes))};
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::int64_t size_or_zero(const Path& file) {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(file, missing);
  return missing ? 0 : static_cast<std::int64_t>(size);
}

std::int64_t size_of_folder(const Path& folder) {
  std::error_code missing;
  std::int64_t size = 0;
  for (const Path& file : fs::directory_iterator(folder, missing)) size += size_or_zero(file);
  return size;
}

}  // namespace

RunDirectory::RunDirectory(const Path& path, Part part)
    : path_(path), folder_(path), locks_(take_locks(path, part)), index_(open_index(path, part)) {
  make_directory(path_ / "chunks");
  make_directory(path_ / "nets");
  if (part == Part::kWhole) {
    verify_chunks();
    forget_missing_nets();
    index_.recount();
  }
  // An older chunk that is not listed may be one that the other process is deleting.
  if (part != Part::kNets) adopt_unlisted_chunks(part == Part::kWhole ? 0 : index_.totals().games);
  if (part != Part::kGames) adopt_unlisted_nets();
  folder_.require_unmoved();
  remove_unfinished_files(part);
  if (part != Part::kNets) recover_journals();
}

bool RunDirectory::is_free(const Path& path, Part part) { return !try_locks(path, part).empty(); }

void RunDirectory::verify_chunks() const {
  std::vector<ChunkEntry> missing;
  for (const ChunkEntry& entry : index_.chunks()) {
    const Path file = path_ / entry.file();
    if (!fs::exists(file)) {
      missing.push_back(entry);
    } else if (entry.sha256.empty()) {
      const std::string bytes = read_file(file, kMaxChunkBytes);
      index_.add(describe(decode_chunk_file(file, bytes), bytes));
    } else if (to_hex(sha256(read_file(file, kMaxChunkBytes))) != entry.sha256) {
      throw damaged_chunk(file, "its checksum is not the one recorded");
    }
  }
  for (const ChunkEntry& entry : missing) {
    log_line(fmt::format("{} is gone; going on without its {} games",
                         (path_ / entry.file()).string(), entry.games));
    index_.remove(entry);
  }
}

// A rating is stored only in the index, so a rated net stays listed.
void RunDirectory::forget_missing_nets() const {
  for (const NetEntry& net : index_.nets()) {
    if (!net.rating && !fs::exists(path_ / net.file())) index_.remove(net);
  }
}

void RunDirectory::adopt_unlisted_chunks(std::int64_t first_game) const {
  std::set<Path> unlisted;
  for (const fs::directory_entry& file : fs::directory_iterator(path_ / "chunks")) {
    // Copies that file managers leave, such as "._NAME" or "NAME (1)", are not ours.
    const std::string stem = file.path().stem().string();
    const bool numbered = stem.find_first_not_of("0123456789") == std::string::npos;
    const bool is_wanted = numbered && parse_number<std::int64_t>(stem).value_or(0) >= first_game;
    if (is_wanted && file.path().extension() == ".zst") unlisted.insert(file.path());
  }
  for (const ChunkEntry& entry : index_.chunks()) unlisted.erase(path_ / entry.file());
  for (const Path& file : unlisted) {
    const std::string bytes = read_file(file, kMaxChunkBytes);
    const ChunkEntry entry = describe(decode_chunk_file(file, bytes), bytes);
    if (path_ / entry.file() != file) throw damaged_chunk(file, "it has been renamed");
    index_.add(entry);
  }
}

void RunDirectory::adopt_unlisted_nets() const {
  std::set<Path> unlisted(fs::directory_iterator(path_ / "nets"), {});
  for (const NetEntry& entry : index_.nets()) unlisted.erase(path_ / entry.file());
  for (const Path& file : unlisted) {
    const std::optional<NetEntry> entry = describe_net(file);
    if (entry && path_ / entry->file() == file) index_.add(*entry);
  }
}

// In the order of their games, since a trainer that follows the chunks never looks back.
void RunDirectory::recover_journals() {
  std::vector<std::pair<JournaledChunk, Path>> journals;
  for (const char* name : kJournalNames) {
    if (fs::exists(path_ / name)) journals.emplace_back(read_chunk_journal(path_ / name), name);
  }
  std::ranges::sort(journals, {}, [](const auto& entry) { return entry.first.chunk.first_game; });
  for (const auto& [journal, name] : journals) {
    const bool fits = journal.chunk.games.empty() || restore_chunk(journal.chunk);
    if (fits && !journal.is_damaged) {
      folder_.remove(name);
      continue;
    }
    move_aside(path_, name);
    const char* trouble = fits ? "is damaged, as by a power cut, so its last games are left out"
                               : "does not fit the chunks beside it";
    log_line(fmt::format("{} {}; it is now in {}.", (path_ / name).string(), trouble,
                         (path_ / kSetAsideName).string()));
  }
}

// The games keep their numbers, also in a copy that lacks the chunks before them. So however often
// this is repeated, they are stored once. False if other games have those numbers.
bool RunDirectory::restore_chunk(const Chunk& chunk) {
  const std::vector<ChunkEntry> next = index_.chunks_from(chunk.first_game, 1);
  if (next.empty() || next[0].first_game >= chunk.first_game + std::ssize(chunk.games)) {
    store_chunk(chunk);
    return true;
  }
  // A journal that was copied, or was not written to its end, has only the chunk's first games.
  const Chunk stored = read_chunk(next[0]);
  return std::ranges::mismatch(chunk.games, stored.games).in1 == chunk.games.end();
}

void RunDirectory::remove_unfinished_files(Part part) const {
  for (const Path& folder : {path_, path_ / "chunks", path_ / "nets"}) {
    if (part == (folder == path_ / "chunks" ? Part::kNets : Part::kGames)) continue;
    for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
      if (file.path().extension() == kUnfinishedSuffix) fs::remove(file.path());
    }
  }
}

RunTotals RunDirectory::totals() const {
  const std::scoped_lock lock(mutex_);
  return index_.totals();
}

std::vector<ChunkEntry> RunDirectory::chunks() const {
  const std::scoped_lock lock(mutex_);
  return index_.chunks();
}

std::vector<NetEntry> RunDirectory::nets() const {
  const std::scoped_lock lock(mutex_);
  return index_.nets();
}

Chunk RunDirectory::commit_games(std::vector<GameRecord> games, const std::string& settings) {
  const std::scoped_lock in_order(commit_mutex_);
  const RunTotals before = totals();
  Chunk chunk{before.games, before.rows, settings, std::move(games)};
  if (!chunk.games.empty()) store_chunk(chunk);
  return chunk;
}

void RunDirectory::replace_chunk(ChunkEntry entry, const Chunk& chunk) {
  // A crash before the index has the new hash may leave the old file or the new.
  entry.sha256.clear();
  {
    const std::scoped_lock lock(mutex_);
    index_.add(entry);
  }
  store_chunk(chunk);
}

void RunDirectory::store_chunk(const Chunk& chunk) {
  const std::string bytes = encode_chunk(chunk);
  const ChunkEntry entry = describe(chunk, bytes);
  folder_.write(entry.file(), bytes);
  const std::scoped_lock lock(mutex_);
  index_.add(entry);
  folder_.require_unmoved();
}

Chunk RunDirectory::read_chunk(const ChunkEntry& entry) const {
  const Path file = path_ / entry.file();
  folder_.require_unmoved();
  return decode_chunk_file(file, read_file(file, kMaxChunkBytes));
}

NetEntry RunDirectory::commit_checkpoint(std::string_view checkpoint, std::string_view net,
                                         NetEntry entry) {
  entry.bytes = std::ssize(net);
  entry.sha256 = to_hex(sha256(net));
  folder_.write(kCheckpointName, checkpoint);
  if (!fs::exists(path_ / entry.file())) folder_.write(entry.file(), net);
  folder_.write(kLatestName, net);
  const std::scoped_lock lock(mutex_);
  index_.add(entry);
  folder_.require_unmoved();
  return entry;
}

void RunDirectory::set_rating(std::int64_t net_number, Rating rating) {
  const std::scoped_lock lock(mutex_);
  index_.set_rating(net_number, rating);
}

void RunDirectory::set_aside(std::span<const NetEntry> nets, bool with_latest) {
  const std::scoped_lock lock(mutex_);
  folder_.require_unmoved();
  for (const NetEntry& net : nets) {
    index_.remove(net);
    move_aside(path_, net.file());
  }
  if (with_latest) move_aside(path_, kLatestName);
  index_.recount();
}

std::int64_t RunDirectory::checkpoint_bytes() const {
  return size_or_zero(checkpoint_path()) + 2 * size_or_zero(latest_path()) + kIndexLogBytes;
}

// The checkpoint and the newest net exist twice while they are being replaced.
std::int64_t RunDirectory::overhead_bytes() const {
  std::int64_t journals = 0;
  for (const char* name : kJournalNames) journals += size_or_zero(path_ / name);
  return journals + 2 * (size_or_zero(checkpoint_path()) + size_or_zero(latest_path())) +
         size_or_zero(path_ / RunIndex::kFileName) + kIndexLogBytes +
         size_or_zero(path_ / kHistoryName) + size_of_folder(path_ / kTensorBoardName) +
         size_of_folder(path_ / kOldCheckpointsName);
}

RunDirectory::Deleted RunDirectory::limit_disk_use(std::int64_t max_bytes,
                                                   std::int64_t spared_net) {
  const std::scoped_lock lock(mutex_);
  std::int64_t excess = index_.stored_bytes() + overhead_bytes() - max_bytes;
  folder_.require_unmoved();
  if (excess <= 0) return {};

  std::vector<NetEntry> nets = index_.nets();
  std::vector<ChunkEntry> chunks = index_.chunks();
  const NetEntry newest = nets.empty() ? NetEntry{} : nets.back();
  std::erase_if(chunks, [&](const ChunkEntry& chunk) {
    return chunk.first_game + chunk.games > newest.games;
  });
  std::erase_if(nets, [&](const NetEntry& net) {
    return net.rating || net.number == newest.number || net.number == spared_net;
  });

  // A limit that cannot be met, perhaps mistyped, must not cost any files.
  std::int64_t needed = max_bytes + excess;
  for (const NetEntry& net : nets) needed -= net.bytes;
  for (const ChunkEntry& chunk : chunks) needed -= chunk.bytes;
  if (needed > max_bytes) {
    throw Error(fmt::format(
        "the checkpoint, the rated nets and the newest games of {} need {} MB, which is over the "
        "disk limit; raise it with --set disk-mb=N",
        path_.string(), needed / 1'000'000 + 1));
  }

  const auto discard = [&](const auto& entry) {
    index_.remove(entry);
    folder_.remove(entry.file());
    excess -= entry.bytes;
  };
  // A net is deleted before the games that it played.
  auto net = nets.begin();
  auto chunk = chunks.begin();
  Deleted deleted;
  while (excess > 0) {
    if (chunk == chunks.end() || (net != nets.end() && net->games <= chunk->first_game)) {
      ++deleted.nets;
      discard(*net++);
    } else {
      deleted.games += chunk->games;
      discard(*chunk++);
    }
  }
  return deleted;
}

}  // namespace kiai::data
