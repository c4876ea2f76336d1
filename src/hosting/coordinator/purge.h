// Takes all that one worker or one build sent out of a run. Each game leaves an empty record in its
// chunk, so that the others keep their numbers, and moves to DIR/purged.
#pragma once

#include "data/run/run_directory.h"
#include "hosting/coordinator/ledger.h"

namespace kiai::hosting {

// These two also refuse whatever it sends from now on. They only mark the games, and return how
// many. The process that writes the run's games removes them, with `carry_out_purge`.
std::int64_t order_purge_of_worker(const Ledger& ledger, const std::string& name);
std::int64_t order_purge_of_build(const Ledger& ledger, const std::string& build);

struct BuildTotals {
  std::string name;
  std::int64_t games = 0;
  std::int64_t workers = 0;
};
std::vector<BuildTotals> builds_in(const Ledger& ledger);

bool is_purge_ordered(const Ledger& ledger);

// Removes the games, works the ratings out again, and tells the trainer to reload its window. It
// may be repeated after a crash.
void carry_out_purge(const Ledger& ledger, data::RunDirectory& directory);

}  // namespace kiai::hosting
