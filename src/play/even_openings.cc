#include "play/even_openings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/numeric.h"
#include "base/options/options.h"
#include "search/adapter.h"

namespace kiai::play {
namespace {

constexpr int kMostCandidatesAtOnce = 128;
constexpr int kCandidatesPerOpening = 16;
constexpr int kFewestOpeningMoves = 2;

// A sharp policy has few short openings, so after this many failures they get a move longer.
constexpr int kTriesPerLength = 16;
constexpr int kMaxOpeningTries = 512;

// Never a pass, unless nothing else has any weight.
go::Move draw_policy_move(std::vector<float> policy, Random& random) {
  policy.pop_back();
  for (float& share : policy) share = std::max(share, 0.0F);
  return std::ranges::max(policy) > 0 ? static_cast<go::Move>(random.weighted(policy)) : go::kPass;
}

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
      if (!seen.insert(key_under_symmetry(candidate.position.board())).second) continue;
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
  const int most = std::min(params_.most_moves, longest_opening(empty_.size()));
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

SampledOpenings::SampledOpenings(backend::Model model, go::BoardSize size, const go::Rules& rules,
                                 int moves, float margin, std::uint64_t seed)
    : model_(std::move(model)), empty_(size, rules), seed_(~seed), moves_(moves), margin_(margin) {}

Opening SampledOpenings::at(int index) {
  const std::scoped_lock lock(mutex_);
  while (std::ssize(found_) <= index) found_.push_back(find_next());
  return found_[index];
}

Opening SampledOpenings::find_next() {
  Random random(derive_seed(seed_, found_.size()));
  const auto evaluate = [&](const go::Position& position) {
    return backend::evaluate_raw(model_, position, {.symmetry = random.below(8)});
  };
  for (int tries = 0; tries < kMaxOpeningTries; ++tries) {
    Opening opening(moves_ + std::min(tries / kTriesPerLength, empty_.size().area() / 4));
    go::Position position = empty_;
    for (go::Move& move : opening)
      position.play(move = draw_policy_move(evaluate(position).policy, random));
    if (!seen_.insert(key_under_symmetry(position.board())).second) continue;
    if (std::fabs(evaluate(position).prediction.value()) <= 2 * margin_) return opening;
  }
  throw Error(
      fmt::format("the net finds only {} even openings; give a fairer komi, a wider "
                  "--opening-margin or fewer games",
                  found_.size()));
}

}  // namespace kiai::play
