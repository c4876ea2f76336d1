#include "selfplay/even_openings.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "base/numeric.h"
#include "base/options/options.h"
#include "match/openings.h"
#include "search/adapter.h"

namespace kiai::selfplay {
namespace {

constexpr int kMostCandidatesAtOnce = 128;
constexpr int kCandidatesPerOpening = 16;
constexpr int kFewestOpeningMoves = 2;

}  // namespace

void EvenOpeningParams::declare(Options& options, const std::string& prefix) {
  options.add(prefix + "openings", count, {1, 100'000}, "Openings in a book");
  options.add(prefix + "moves", most_moves, {kFewestOpeningMoves, go::kMaxArea / 4},
              "Each has from 2 to this many moves, and fills at most a quarter of the board");
  options.add(prefix + "margin", margin, {0.001F, 0.5F},
              "How far from one half the net's win rate may be after one");
  options.add(prefix + "temperature", temperature, {0.1F, 100},
              "Divides the policy logits from which their moves are drawn");
}

OpeningFinder::OpeningFinder(const backend::Model& model, go::BoardSize size,
                             const go::Rules& rules, const EvenOpeningParams& params)
    : empty_(size, rules),
      params_(params),
      codec_(model.codec),
      batch_(model.make_batch(size, std::min(params.count, kMostCandidatesAtOnce))) {}

std::vector<JudgedOpening> OpeningFinder::find(const backend::NetHandle& net, Random& random) {
  std::vector<JudgedOpening> found;
  std::unordered_set<std::uint64_t> seen;
  int even = 0;
  for (int tried = 0; even < params_.count && tried < kCandidatesPerOpening * params_.count;) {
    for (Candidate& candidate : draw_candidates(net, random)) {
      ++tried;
      if (!seen.insert(match::key_under_symmetry(candidate.position.board())).second) continue;
      even += candidate.opening.is_even ? 1 : 0;
      found.push_back(std::move(candidate.opening));
    }
  }
  std::ranges::sort(found, {}, &JudgedOpening::imbalance);
  found.resize(std::min<std::size_t>(found.size(), params_.count));
  return found;
}

std::vector<OpeningFinder::Candidate> OpeningFinder::draw_candidates(const backend::NetHandle& net,
                                                                     Random& random) {
  const int most = std::min(params_.most_moves, match::longest_opening(empty_.size()));
  const int fewest = std::min(kFewestOpeningMoves, most);
  std::vector<Candidate> candidates(batch_->shape().capacity, {empty_});
  for (Candidate& each : candidates) each.length = fewest + random.below(most - fewest + 1);

  search::BatchEvaluator evaluator(*batch_, *codec_);
  while (!std::ranges::all_of(candidates, &Candidate::is_judged)) {
    batch_->clear();
    for (Candidate& each : candidates) {
      if (each.is_judged) continue;
      go::MoveBuffer buffer;
      each.ticket =
          evaluator.enqueue({each.position}, each.position.legal_moves(buffer), random.next());
    }
    batch_->submit(net);
    batch_->wait();
    for (Candidate& each : candidates) {
      if (!each.is_judged) extend(each, random);
    }
  }
  return candidates;
}

// Plays one more move, or else judges it.
void OpeningFinder::extend(Candidate& candidate, Random& random) const {
  const search::BatchEvaluator evaluator(*batch_, *codec_);
  JudgedOpening& opening = candidate.opening;
  go::MoveBuffer buffer;
  const std::span<const go::Move> legal = candidate.position.legal_moves(buffer);
  const std::span<const go::Move> points = legal.first(legal.size() - 1);
  if (std::ssize(opening.moves) == candidate.length || points.empty()) {
    opening.imbalance = std::fabs(evaluator.prediction(candidate.ticket).value()) / 2;
    opening.is_even = opening.imbalance <= params_.margin;
    candidate.is_judged = true;
    return;
  }
  std::vector<float> weights(points.size());
  evaluator.read(candidate.ticket, points, weights);
  for (float& logit : weights) logit /= params_.temperature;
  softmax(weights);
  candidate.position.play(opening.moves.emplace_back(points[random.weighted(weights)]));
}

}  // namespace kiai::selfplay
