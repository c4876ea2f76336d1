#include "hosting/backup.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/os/system.h"
#include "base/random.h"
#include "data/run/run_directory.h"
#include "hosting/coordinator/purge.h"

namespace kiai::hosting {
namespace {

// The run may delete a file at any moment.
void copy_unless_gone(const Path& from, const Path& to) {
  if (interrupted()) throw Error("interrupted, so there is no backup");
  std::string bytes;
  try {
    bytes = read_file(from, UINTMAX_MAX);
  } catch (const Error&) {
    if (std::filesystem::exists(from)) throw;
    return;
  }
  make_directory(to.parent_path());
  write_file_atomically(to, bytes);
}

// Of the folders whose files never change.
void copy_new_files(const Path& run, const Path& copy) {
  for (const char* folder : {"nets", "chunks", data::RunDirectory::kOldCheckpointsName, "purged"}) {
    if (!std::filesystem::exists(run / folder)) continue;
    for (const auto& file : std::filesystem::recursive_directory_iterator(run / folder)) {
      const Path to = copy / file.path().lexically_relative(run);
      std::error_code gone;
      if (file.is_directory(gone) || file.path().string().ends_with(kUnfinishedSuffix) ||
          std::filesystem::exists(to))
        continue;
      copy_unless_gone(file, to);
    }
  }
}

// A plain copy of a database that is being written may not be sound.
void copy_database(const Path& from, const Path& to) {
  const Path snapshot = to.string() + ".snapshot";
  data::Database(from, /*create=*/false).run("VACUUM INTO ?", {absolute_path(snapshot).string()});
  copy_unless_gone(snapshot, to);  // SQLite may leave it unsynced.
  std::filesystem::remove(snapshot);
}

// A purge rewrites chunks, which would then not be those that the copy of the index names.
std::int64_t purges_finished(const Path& run) {
  if (!std::filesystem::exists(Ledger::file_in(run))) return 0;
  const Ledger ledger(run, /*create=*/false);
  if (is_purge_ordered(ledger)) throw Error("a purge is under way; back the run up after it");
  return ledger.counters()["purges_ordered"];
}

// The order is what a run can go on from: the index names no file that is missing, a game that
// has left a journal is in a chunk, and the ledger knows of every game.
void copy_run(const Path& run, const Path& copy) {
  copy_new_files(run, copy);
  for (const char* name :
       {data::RunDirectory::kCheckpointName, data::RunDirectory::kLatestName, "history.csv"})
    copy_unless_gone(run / name, copy / name);
  copy_database(run / data::RunIndex::kFileName, copy / data::RunIndex::kFileName);
  for (const char* name : data::RunDirectory::kJournalNames)
    copy_unless_gone(run / name, copy / name);
  copy_new_files(run, copy);
  if (!std::filesystem::exists(Ledger::file_in(run))) return;

  make_host_folder(copy);
  for (const auto file_in : {certificate_file_in, key_file_in}) {
    if (std::filesystem::exists(file_in(run)))
      write_secret_file(file_in(copy), read_file(file_in(run), 1 << 20));
  }
  copy_database(Ledger::file_in(run), Ledger::file_in(copy));
}

// It is new, so deleting it can lose nothing of the user's.
Path make_folder_beside(const Path& whole) {
  make_directory(whole.parent_path());
  Path folder = fmt::format("{}-{:x}{}", whole.string(), fresh_seed(), kUnfinishedSuffix);
  if (std::error_code error; !std::filesystem::create_directory(folder, error)) {
    throw Error(fmt::format("cannot create {}: {}", folder.string(),
                            error ? error.message() : "it exists"));
  }
  return folder;
}

}  // namespace

void back_up_run(const Path& run, const Path& copy) {
  if (!std::filesystem::exists(run / data::RunIndex::kFileName))
    throw UsageError(fmt::format("{} holds no run", run.string()));
  const Path whole = absolute_path(copy / "").parent_path();
  if (std::filesystem::exists(whole))
    throw UsageError(fmt::format("{} exists; name a new folder for the backup", copy.string()));
  const std::int64_t purges = purges_finished(run);
  const Path unfinished = make_folder_beside(whole);
  try {
    copy_run(run, unfinished);
    if (purges_finished(run) != purges)
      throw Error("a purge came in between; back the run up again");
    if (!rename_over(unfinished, whole) || !sync_folder(whole.parent_path()))
      throw Error(fmt::format("cannot create {}: {}", copy.string(), last_system_error()));
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove_all(unfinished, ignored);
    throw;
  }
}

}  // namespace kiai::hosting
