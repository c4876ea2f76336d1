// The part of RunIndex that keeps rating matches and references.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "data/run/run_index.h"

namespace kiai::data {
namespace {

// Up to version 2 a rating was the one before plus the lead in one match, and variances added. The
// lead and its variance give back that match, or one without draws that says as much.
RatingMatch implied_match(const NetEntry& net, const NetEntry& before) {
  constexpr double kLogOddsAnElo = std::numbers::ln10 / 400;
  constexpr double kMostGames = 100'000;
  const double score = 1 / (1 + std::exp(kLogOddsAnElo * (before.rating->elo - net.rating->elo)));
  const double total = std::pow(kLogOddsAnElo * net.rating->error, 2);
  const double added = total - std::pow(kLogOddsAnElo * before.rating->error, 2);
  // Behind a host's gate, a net played the champion instead, and its variance may not have grown.
  const double variance = added > 0 ? added : total;
  // These count one extra draw, as the estimate did.
  const double games =
      variance > 0 ? std::clamp(1 / (variance * score * (1 - score)), 3.0, kMostGames) : 3;
  const auto count = [&](double share) {
    return static_cast<int>(std::lround(std::max(share * games - 0.5, 0.0)));
  };
  return {.net = net.number,
          .opponent = before.number,
          .wins = count(score),
          .losses = count(1 - score)};
}

std::vector<RatingMatch> implied_matches(const std::vector<NetEntry>& rated) {
  std::vector<RatingMatch> matches;
  for (std::size_t i = 1; i < rated.size(); ++i)
    matches.push_back(implied_match(rated[i], rated[i - 1]));
  return matches;
}

}  // namespace

void RunIndex::add_rating_tables() const {
  database_.run(
      "CREATE TABLE matches (id INTEGER PRIMARY KEY, net INTEGER, opponent INTEGER, visits "
      "INTEGER, "
      "wins INTEGER, losses INTEGER, draws INTEGER, ledger_id INTEGER, "
      "UNIQUE (net, opponent, ledger_id))");
  database_.run(
      "CREATE TABLE reference_nets (number INTEGER PRIMARY KEY, name TEXT, sha256 TEXT UNIQUE, "
      "elo REAL, elo_error REAL, lead REAL, lead_error REAL)");
  for (const RatingMatch& match : implied_matches(rated_nets())) store(match);
}

std::vector<NetEntry> RunIndex::rated_nets() const {
  return select_nets("WHERE elo IS NOT NULL ORDER BY number");
}

std::vector<RatingMatch> RunIndex::matches() const {
  if (!has_matches_) return implied_matches(rated_nets());
  std::vector<RatingMatch> matches;
  database_.run(
      "SELECT net, opponent, visits, wins, losses, draws, ledger_id FROM matches ORDER BY id", {},
      [&](const Database::Row& row) {
        const auto count = [&](int column) { return static_cast<int>(row.integer(column)); };
        matches.push_back({row.integer(0), row.integer(1), count(2), count(3), count(4), count(5),
                           row.integer(6)});
      });
  return matches;
}

void RunIndex::store(const RatingMatch& match) const {
  database_.run(
      "INSERT INTO matches VALUES (NULL, ?, ?, ?, ?, ?, ?, nullif(?, 0)) ON CONFLICT DO UPDATE SET "
      "wins = excluded.wins, losses = excluded.losses, draws = excluded.draws",
      {match.net, match.opponent, match.visits, match.wins, match.losses, match.draws,
       match.ledger_id});
}

void RunIndex::add(std::span<const RatingMatch> matches,
                   const std::function<PoolFit()>& refit) const {
  database_.transaction([&] {
    for (const RatingMatch& match : matches) store(match);
    const PoolFit fit = refit();
    database_.run("UPDATE reference_nets SET elo = NULL");
    for (const auto& [number, rating] : fit.ratings) {
      if (number >= 0) {
        set_rating(number, rating);
        continue;
      }
      const Rating& lead = fit.leads.at(number);
      database_.run(
          "UPDATE reference_nets SET elo = ?, elo_error = ?, lead = ?, lead_error = ? WHERE number "
          "= ?",
          {rating.elo, rating.error, lead.elo, lead.error, number});
    }
  });
}

void RunIndex::forget_implied_match(std::int64_t net_number) const {
  database_.run("DELETE FROM matches WHERE net = ? AND visits = 0", {net_number});
}

std::vector<ReferenceEntry> RunIndex::references() const {
  std::vector<ReferenceEntry> references;
  if (!has_matches_) return references;
  database_.run(
      "SELECT number, name, sha256, elo IS NOT NULL, elo, elo_error, lead, lead_error FROM "
      "reference_nets ORDER BY number DESC",
      {}, [&](const Database::Row& row) {
        references.push_back({row.integer(0), row.text(1), row.text(2)});
        if (row.integer(3) == 0) return;
        references.back().rating = Rating{row.real(4), row.real(5)};
        references.back().lead = {row.real(6), row.real(7)};
      });
  return references;
}

ReferenceEntry RunIndex::listed(const ReferenceEntry& reference) const {
  for (const ReferenceEntry& known : references()) {
    if (known.sha256 == reference.sha256) return known;
  }
  database_.transaction([&] {
    // A later kiai may have another net under the same name.
    database_.run(
        "UPDATE reference_nets SET name = 'an earlier ' || name WHERE name = ? AND sha256 != ?",
        {reference.name, reference.sha256});
    database_.run(
        "INSERT OR IGNORE INTO reference_nets (number, name, sha256) SELECT -1 - count(*), ?, ? "
        "FROM reference_nets",
        {reference.name, reference.sha256});
  });
  return listed(reference);
}

}  // namespace kiai::data
