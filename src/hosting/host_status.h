#pragma once

#include "data/run/run_index.h"
#include "hosting/coordinator/ledger.h"

namespace kiai::hosting {

// The `most` workers with the most games, in that order.
std::vector<Contributor> contributors_of(const Ledger& ledger, int most);

// Empty if the run has no worker of that name.
std::optional<Contributor> contributor_named(const Ledger& ledger, const std::string& name);

// The status of a run that is being hosted, which anyone may see. Its cost grows with the number of
// workers, not of games.
HostStatus host_status(const Ledger& ledger, const data::RunIndex& index);

// The same, for a reader outside the run's processes: once they have stopped, no worker is active.
// Empty if the run has never been hosted.
std::optional<HostStatus> read_host_status(const Path& run, const data::RunIndex& index);

// A run counts as hosted while the returned descriptor is open. Its trainer holds it.
Descriptor mark_as_hosted(const Path& run);
bool is_hosted_now(const Path& run);
// The same for the gateway, once it listens.
Descriptor mark_as_listening(const Path& run);
bool is_listening_now(const Path& run);

// How many of each worker's games were purged. A run's totals still count them, but a contributor's
// do not. This reads every upload, so it is slow.
std::map<std::string, std::int64_t> purged_games(const Ledger& ledger);

}  // namespace kiai::hosting
