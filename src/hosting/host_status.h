#pragma once

#include "data/run/run_index.h"
#include "hosting/coordinator/ledger.h"

namespace kiai::hosting {

// Those with the most games first.
std::vector<Contributor> contributors_of(const Ledger& ledger, int most);

// Of a run that is being hosted. Fit for the public. Its cost follows the number of workers, and
// not of games.
HostStatus host_status(const Ledger& ledger, const data::RunIndex& index);

// The same, for a reader outside the run's processes: once they have stopped, no worker is active.
// Empty if the run has never been hosted.
std::optional<HostStatus> read_host_status(const Path& run, const data::RunIndex& index);

// A hosted run's trainer holds the result for as long as it lives.
Descriptor mark_as_hosted(const Path& run);
bool is_hosted_now(const Path& run);

// By worker. A run's totals count these games, and a contributor's do not. It reads every upload.
std::map<std::string, std::int64_t> purged_games(const Ledger& ledger);

}  // namespace kiai::hosting
