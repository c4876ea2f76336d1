// The files of a run, opened for writing. Safe from any thread.
//
//   checkpoint.safetensors   all that training needs to go on
//   latest.safetensors       the newest net
//   nets/, chunks/           immutable files
//   games-N.journal          games that are not in a chunk yet; see chunk_journal.h
//   run.sqlite               their index
//   checkpoints/             earlier checkpoints of a hosted run
//   set-aside/               files that did not fit the rest, as in a copy of a live run
//   history.csv              losses and speeds over time; see run_history.h
//
// Every file is written whole and synced before the index names it, and leaves the index before
// it is deleted. So after a crash the index names only whole files, and opening the directory
// picks up what the index had not yet heard of, and commits the journals' games.
//
// If the directory is renamed, the write under way still reaches it, and then throws.
#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/io/open_folder.h"
#include "data/games/chunk.h"
#include "data/run/run_index.h"

namespace kiai::data {

class RunDirectory {
 public:
  static constexpr const char* kCheckpointName = "checkpoint.safetensors";
  static constexpr const char* kLatestName = "latest.safetensors";
  static constexpr const char* kOldCheckpointsName = "checkpoints";
  static constexpr const char* kSetAsideName = "set-aside";
  // One chunk fills while the one before it is committed.
  static constexpr std::array kJournalNames{"games-1.journal", "games-2.journal"};

  // In a hosted run one process writes the games, and another the nets and the checkpoint. Each
  // trusts that the whole was opened, and so checked, before they started.
  enum class Part : std::uint8_t { kWhole, kGames, kNets };

  // Creates the directory if need be. Throws, having overwritten nothing, if another process has
  // that part open or one of its chunks is damaged.
  explicit RunDirectory(const Path& path, Part part = Part::kWhole);

  static bool is_free(const Path& path, Part part);

  const Path& path() const { return path_; }
  const OpenFolder& folder() const { return folder_; }
  Path checkpoint_path() const { return path_ / kCheckpointName; }
  Path latest_path() const { return path_ / kLatestName; }

  RunTotals totals() const;
  std::vector<ChunkEntry> chunks() const;
  std::vector<NetEntry> nets() const;
  // No number is used twice, even if its net was set aside.
  std::int64_t next_net_number() const { return totals().nets; }
  // The room that `commit_checkpoint` needs.
  std::int64_t checkpoint_bytes() const;

  // Numbers the games after all earlier ones. On return they survive any crash.
  Chunk commit_games(std::vector<GameRecord> games, const std::string& settings);
  Chunk read_chunk(const ChunkEntry& entry) const;
  // After a crash the run holds the old chunk or the new one.
  void replace_chunk(ChunkEntry entry, const Chunk& chunk);

  // Stores the checkpoint and then the net that was exported from it. After a crash in between,
  // calling it again with the same arguments completes the job. Fills in `entry`'s size and hash.
  NetEntry commit_checkpoint(std::string_view checkpoint, std::string_view net, NetEntry entry);

  void set_rating(std::int64_t net_number, Rating rating);

  // Takes those nets out of the run, and perhaps latest.safetensors, and keeps their files.
  void set_aside(std::span<const NetEntry> nets, bool with_latest);

  struct Deleted {
    std::int64_t games = 0;
    std::int64_t nets = 0;
  };

  // Deletes the oldest chunks and nets until the run takes at most `max_bytes`. Rated nets, the
  // newest net, `spared_net` and games that it has not been trained on stay; throws if they alone
  // are too large.
  Deleted limit_disk_use(std::int64_t max_bytes, std::int64_t spared_net = -1);

 private:
  void store_chunk(const Chunk& chunk);
  void recover_journals();
  bool restore_chunk(const Chunk& chunk);
  void remove_unfinished_files(Part part) const;
  void verify_chunks() const;
  void forget_missing_nets() const;
  void adopt_unlisted_chunks(std::int64_t first_game) const;
  void adopt_unlisted_nets() const;
  std::int64_t overhead_bytes() const;

  Path path_;
  OpenFolder folder_;
  std::vector<Descriptor> locks_;
  mutable std::mutex mutex_;  // Guards the index.
  std::mutex commit_mutex_;   // Keeps chunks in order.
  RunIndex index_;
};

}  // namespace kiai::data
