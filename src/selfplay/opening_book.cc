#include "selfplay/opening_book.h"

#include <utility>

#include "base/numeric.h"
#include "base/options/options.h"

namespace kiai::selfplay {

void BookParams::declare(Options& options) {
  options.add_text("book", source, "none, self or a folder of SGF files",
                   "Start games from even openings, in place of drawing their first moves");
  options.holds_paths({.words = {kNoBook, kOwnBook}});
  options.add("book-share", share, {0, 1}, "Share of games that do so");
  options.add("book-uses", uses, {1, 1'000'000},
              "Games from each opening before the newest net rebuilds the run's own book");
  own.declare(options, "book-");
}

std::vector<play::Opening> BookParams::read_folder(go::BoardSize size, const go::Rules& rules,
                                                   std::uint64_t seed) const {
  return play::read_openings(source, size, rules, /*moves=*/0, seed, play::OtherSizes::kSkip);
}

OpeningBook::OpeningBook(const BookParams& params, const backend::Model& model, go::BoardSize size,
                         const go::Rules& rules, std::uint64_t seed)
    : uses_(params.uses), random_(seed) {
  if (params.source == BookParams::kOwnBook) {
    finder_.emplace(model, size, rules, params.own);
    openings_ = build(model.net);
  } else {
    openings_ = params.read_folder(size, rules, seed);
  }
}

play::Opening OpeningBook::deal() {
  const std::scoped_lock lock(dealing_);
  return openings_[dealt_++ % openings_.size()];
}

void OpeningBook::refresh(const backend::NetHandle& net) {
  const std::unique_lock builder(building_, std::try_to_lock);
  if (!builder || !finder_) return;
  if (const std::scoped_lock lock(dealing_); dealt_ < uses_ * openings_.size()) return;
  std::vector<play::Opening> fresh = build(net);
  const std::scoped_lock lock(dealing_);
  openings_ = std::move(fresh);
  dealt_ = 0;
}

// A net that finds nothing even must not stop the run, so the least uneven quarter always stays.
std::vector<play::Opening> OpeningBook::build(const backend::NetHandle& net) {
  std::vector<play::JudgedOpening> found = finder_->find(net, random_);
  const auto fewest = ceil_div<std::size_t>(found.size(), 4);
  std::vector<play::Opening> openings;
  for (play::JudgedOpening& opening : found) {
    if (opening.is_even || openings.size() < fewest) openings.push_back(std::move(opening.moves));
  }
  return openings;
}

}  // namespace kiai::selfplay
