#pragma once

#include "cluster/ledger.h"
#include "data/run_index.h"

namespace kiai {

// Those with the most games first.
std::vector<Contributor> contributors_of(const Ledger& ledger, int most);

// Fit for the public. Its cost follows the number of workers, and not of games.
HostStatus host_status(const Ledger& ledger, const RunIndex& index);

}  // namespace kiai
