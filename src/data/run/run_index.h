// The SQLite index of a run: its totals, and which chunks, nets, matches and ratings it has.
// One thread at a time; other processes may read while one writes.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/run/sqlite.h"

namespace kiai::data {

struct ChunkEntry {
  std::int64_t first_game = 0;
  std::int64_t games = 0;
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  std::string sha256;

  // Within the run directory.
  Path file() const;
};

// Relative to the run's first net, with its standard error.
struct Rating {
  double elo = 0;
  double error = 0;
};

struct NetEntry {
  std::int64_t number = 0;  // From 0, the untrained net.
  std::int64_t games = 0;   // Games and rows that training had taken in.
  std::int64_t rows = 0;
  std::int64_t steps = 0;
  double seconds = 0;
  std::int64_t bytes = 0;
  std::string sha256;
  std::optional<Rating> rating;

  Path file() const;
};

// A net from outside the run, which its nets are measured against.
struct ReferenceEntry {
  std::int64_t number = 0;  // From -1 downwards.
  std::string name;
  std::string sha256;
  std::optional<Rating> rating;  // Empty until the run's nets are near enough to rate it.
  Rating lead;                   // The newest rated net's lead over it, if it has a rating.
};

struct RatingMatch {
  std::int64_t net = 0;
  std::int64_t opponent = 0;  // An earlier net, or a reference.
  int visits = 0;             // 0 if the match is only implied by the ratings of a version 2 index.
  int wins = 0;               // The net's.
  int losses = 0;
  int draws = 0;
  std::int64_t ledger_id = 0;  // If a host's workers played it.
};

// By the numbers of nets and references.
struct PoolFit {
  std::map<std::int64_t, Rating> ratings;
  std::map<std::int64_t, Rating> leads;  // Over each reference that has a rating.
};

// Everything the run has made, including what the disk limit has since removed.
struct RunTotals {
  std::int64_t games = 0;
  std::int64_t rows = 0;
  std::int64_t steps = 0;
  std::int64_t nets = 0;
};

class RunIndex {
 public:
  static constexpr const char* kFileName = "run.sqlite";

  // Without `create`, throws unless `directory` holds a run.
  RunIndex(const Path& directory, bool create);

  const Path& directory() const { return directory_; }
  RunTotals totals() const;
  // Oldest first.
  std::vector<ChunkEntry> chunks() const;
  std::vector<NetEntry> nets() const;
  std::vector<NetEntry> rated_nets() const;
  std::vector<RatingMatch> matches() const;
  std::vector<ReferenceEntry> references() const;
  // These take the same time however large the run is. The first starts with the chunk that holds
  // game number `game`, or else the next.
  std::vector<ChunkEntry> chunks_from(std::int64_t game, std::int64_t most) const;
  std::vector<ChunkEntry> newest_chunks(std::int64_t most) const;
  std::optional<NetEntry> net(std::int64_t number) const;
  std::optional<NetEntry> net_with_hash(const std::string& sha256) const;
  std::optional<NetEntry> newest_net() const;
  std::optional<NetEntry> newest_rated_net() const;
  // A rated net stays listed after its file has gone.
  bool has_file(const NetEntry& net) const;
  // Of the chunks and nets.
  std::int64_t stored_bytes() const;

  // These raise the totals to cover the entry. A net that is added again keeps its rating,
  // and a chunk replaces the one that was there.
  void add(const ChunkEntry& chunk) const;
  void add(const NetEntry& net) const;
  void remove(const ChunkEntry& chunk) const;
  // Removes the net's matches too.
  void remove(const NetEntry& net) const;
  // Makes the totals fit the chunks and nets that are listed. Only the steps can fall.
  void recount() const;
  void set_rating(std::int64_t net_number, Rating rating) const;

  // Stores the matches and then the ratings that `refit` gives, all or nothing. A match that comes
  // again with the same `ledger_id` replaces its result.
  void add(std::span<const RatingMatch> matches, const std::function<PoolFit()>& refit) const;
  void forget_implied_match(std::int64_t net_number) const;
  // The entry with that hash, which is added if need be.
  ReferenceEntry listed(const ReferenceEntry& reference) const;

  // Counters by which a hosted run's processes learn of a purge or a rollback. Each starts at 0.
  enum class Mark : std::uint8_t {
    kPurges,      // How often games have been taken out of the chunks.
    kUngatedNet,  // The last net that skips the gate: a rollback's, or one with new inputs.
  };
  std::int64_t mark(Mark mark) const;
  void set_mark(Mark mark, std::int64_t value) const;

 private:
  void upgrade() const;
  void create_tables() const;
  void add_rating_tables() const;
  void store(const RatingMatch& match) const;
  // `clause` follows the table's name in a SELECT.
  std::vector<ChunkEntry> select_chunks(const char* clause,
                                        std::initializer_list<Database::Value> values = {}) const;
  std::vector<NetEntry> select_nets(const char* clause,
                                    std::initializer_list<Database::Value> values = {}) const;
  void raise_totals(const RunTotals& totals) const;

  Path directory_;
  Database database_;
  // A reader leaves an index of an earlier version as it is.
  bool has_matches_ = true;
};

}  // namespace kiai::data
