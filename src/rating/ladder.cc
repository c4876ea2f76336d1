#include "rating/ladder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/error.h"
#include "base/io/files.h"
#include "base/io/sha256.h"
#include "net/formats/net_file.h"

namespace kiai::rating {
namespace {

bool is_sound(const Path& file, std::string_view hash) {
  try {
    return to_hex(sha256(read_file(file, net::kMaxNetBytes))) == hash;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void RatingLadder::start_from(std::int64_t net_number, data::Rating known) const {
  if (!index_.newest_rated_net()) index_.set_rating(net_number, known);
}

std::optional<LadderMatch> RatingLadder::next(const LadderPlan& plan,
                                              std::span<const data::ReferenceEntry> references,
                                              std::int64_t champion) const {
  const std::optional<data::NetEntry> newest = index_.newest_net();
  if (!newest) return std::nullopt;
  const auto is_missing = [&](const data::NetEntry& net) { return !index_.has_file(net); };
  RatingPool pool{.nets = index_.rated_nets(), .matches = index_.matches()};
  const data::Rating known = pool.nets.empty() ? data::Rating() : *pool.nets.back().rating;
  std::erase_if(pool.nets, is_missing);
  if (pool.nets.empty()) {
    // If that is missing too, the whole run has been moved.
    if (!is_missing(*newest)) index_.set_rating(newest->number, known);
    return std::nullopt;
  }
  for (const data::ReferenceEntry& reference : references)
    pool.references.push_back(index_.listed(reference));
  // Nothing else reads an old net without a rating, so nothing else has checked its file.
  const auto find_net = [&](std::int64_t number) {
    const std::optional<data::NetEntry> net = index_.net(number);
    return net && (net->rating || is_sound(index_.directory() / net->file(), net->sha256))
               ? net
               : std::nullopt;
  };
  const data::NetEntry reigning = index_.net(champion).value_or(*newest);
  return next_match(std::move(pool), *newest, is_missing(reigning) ? *newest : reigning, plan,
                    find_net);
}

void RatingLadder::record(std::span<const data::RatingMatch> matches) const {
  index_.add(matches,
             [&] { return fit_pool({.nets = index_.rated_nets(), .matches = index_.matches()}); });
}

std::vector<std::string> RatingLadder::comparisons() const {
  const TalliesByPair tallies = tallies_by_pair(index_.matches());
  const std::optional<data::NetEntry> newest = index_.newest_rated_net();
  std::vector<std::string> sentences;
  for (const data::ReferenceEntry& reference : index_.references()) {
    if (reference.rating && newest) {
      const data::Rating& lead = reference.lead;
      sentences.push_back(fmt::format("Net {} is {:.0f} ± {:.0f} Elo {} {}.", newest->number,
                                      std::fabs(lead.elo), match::kNormalQuantile * lead.error,
                                      lead.elo < 0 ? "below" : "above", reference.name));
      continue;
    }
    for (const auto& [pair, tally] : std::views::reverse(tallies)) {
      if (pair.second != reference.number || tally.games() == 0) continue;
      sentences.push_back(
          fmt::format("Net {} won {} of {} games against {}, too few to measure the gap.",
                      pair.first, tally.wins, tally.games(), reference.name));
      break;
    }
  }
  return sentences;
}

std::string RatingLadder::brief_comparison() const {
  std::vector<data::ReferenceEntry> references = index_.references();
  std::erase_if(references,
                [](const data::ReferenceEntry& reference) { return !reference.rating; });
  if (references.empty()) return "";
  const data::ReferenceEntry nearest = std::ranges::min(
      references, {},
      [](const data::ReferenceEntry& reference) { return std::fabs(reference.lead.elo); });
  return fmt::format("{:+.0f} against {}", nearest.lead.elo, nearest.name);
}

}  // namespace kiai::rating
