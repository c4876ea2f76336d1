// Decides which uploaded games enter the run, and makes sure that each enters only once.
//
// The ledger is written first, and names the numbers that the games will have; then the chunk is.
// A receipt is given only once the run has that many games, and after a crash in between, `recover`
// takes the ledger back. The worker, which never had a receipt, then sends its upload again.
#pragma once

#include <set>
#include <span>

#include "hosting/coordinator/ledger.h"
#include "hosting/host_settings.h"
#include "hosting/protocol/upload.h"

namespace kiai::hosting {

struct CheckedUpload {
  UploadReport report;
  Upload upload;  // Empty if the report has a fault.
};

class UploadAcceptor {
 public:
  UploadAcceptor(const Ledger& ledger, const HostSettings& settings)
      : ledger_(ledger), settings_(settings) {}

  // Undoes the ledger's entries for games beyond the `games` that the run's chunks hold.
  void recover(std::int64_t games) const;

  // Returns the games to store, which will be numbered from `first_game`.
  std::vector<data::GameRecord> admit(std::span<CheckedUpload> uploads, std::int64_t first_game,
                                      const Plan& plan) const;

  std::optional<Receipt> receipt(const std::string& worker, const std::string& upload,
                                 std::int64_t games) const;

  // Forgets uploads from over a week ago, unless they have games from `first_stored_game` on.
  void prune(std::int64_t first_stored_game) const;

 private:
  // Leaves in the upload only the games that enter the run. Nothing if it must come again later.
  std::optional<Receipt> judge(CheckedUpload& checked, std::int64_t first_game,
                               const Plan& plan) const;
  // Drops self-play games that are stale, spent or without rows. A receipt if none may enter.
  std::optional<Receipt> drop_unusable(Upload& upload, std::set<std::uint64_t> spent) const;
  // Takes the rows out of the share that new workers may have. False if there is no room.
  bool claim_room(const Identity& sender, std::int64_t rows, const Plan& plan) const;
  Receipt judge_rating(const Upload& upload) const;
  void record(const CheckedUpload& checked, const Receipt& receipt, std::int64_t first_game) const;

  const Ledger& ledger_;
  const HostSettings& settings_;
};

}  // namespace kiai::hosting
