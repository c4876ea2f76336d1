// The jobs that a run has given out, and which of their seeds are spent.
#pragma once

#include <set>
#include <span>

#include "data/games/game_record.h"
#include "hosting/coordinator/ledger.h"

namespace kiai::hosting {

class JobStore {
 public:
  explicit JobStore(const Ledger& ledger) : ledger_(ledger) {}

  Job issue_selfplay(const std::string& worker, const JobSettings& terms) const;
  Job issue_rating(const std::string& worker, const JobSettings& terms, std::int64_t match,
                   int panel, int games) const;

  // Returns a job with id 0 if there is no such job.
  Job find(std::int64_t id) const;
  // Whether the worker should go on with that self-play job.
  bool is_current(std::int64_t id, const std::string& worker, const JobSettings& terms) const;

  // A ledger from a backup does not know the jobs that came after it, but workers still hold their
  // games. So ids keep up with the clock, and none is given out twice.
  void skip_lost_ids() const;

  struct SeedUses {
    std::set<std::uint64_t> spent;
    std::map<std::uint64_t, std::int64_t> held;  // With their marks.
  };
  SeedUses uses_of_seeds(std::span<const data::GameRecord> games) const;
  // For games that have been audited, and must wait. `mark` is positive, and stands for their
  // upload.
  void hold_seeds(std::span<const data::GameRecord> games, std::int64_t mark) const;
  // The games will be numbered from `first_game`.
  void spend_seeds(std::span<const data::GameRecord> games, std::int64_t first_game) const;

  // Forgets self-play jobs from over a week ago, with their seeds.
  void prune() const;

 private:
  std::int64_t first_seed_of(std::int64_t id) const;

  const Ledger& ledger_;
};

}  // namespace kiai::hosting
