#include "match/round_robin.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/io/bytes.h"
#include "base/io/sha256.h"
#include "base/log.h"
#include "base/numeric.h"
#include "match/results_file.h"

namespace kiai::match {
namespace {

GameTally play_pair(const RoundRobin& pool, const PoolMember& first, const PoolMember& second,
                    int games) {
  const Digest key = sha256(fmt::format("{}\n{}\n{}", first.identity, second.identity, pool.terms));
  MatchFile file(pool.folder / (to_hex(key).substr(0, 16) + ".jsonl"));
  MatchConfig config = pool.match;
  config.games = games;
  config.counts_exactly = true;
  config.seed = ByteReader(bytes_of<std::uint8_t>(key)).read<std::uint64_t>();
  FileDigests files = first.files;
  files.insert(second.files.begin(), second.files.end());
  config.played = file.resume({{"A", first.identity}, {"B", second.identity}, {"pool", pool.terms}},
                              config, files);
  return play_match(first.player, second.player, config,
                    [&](const MatchGame& game, const GameTally& /*tally*/) {
                      file.add(game);
                      return true;
                    });
}

}  // namespace

std::vector<Pairing> RoundRobin::play(std::span<const PoolMember> members) const {
  const auto count = static_cast<int>(members.size());
  std::vector<Pairing> pairings;
  for (int first = 0; first < count; ++first) {
    for (int second = 0; second < count; ++second) {
      // By identity, so that a pair finds its games in whatever order the members come.
      if (members[first].identity < members[second].identity &&
          !(members[first].is_anchor && members[second].is_anchor)) {
        pairings.push_back({first, second});
      }
    }
  }

  const int games = round_up(ceil_div(games_each, std::max(count - 1, 1)), 2);
  for (std::size_t i = 0; i < pairings.size(); ++i) {
    show_progress(fmt::format("Rating match {} of {}, of {} games", i + 1, pairings.size(), games));
    Pairing& pairing = pairings[i];
    pairing.tally = play_pair(*this, members[pairing.first], members[pairing.second], games);
    if (match.should_stop && match.should_stop()) pairings.resize(i);
  }
  end_progress();
  return pairings;
}

}  // namespace kiai::match
