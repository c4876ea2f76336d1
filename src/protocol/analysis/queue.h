// The open turns of JSON analysis: which wait, which are searched, and when each is reported. All
// searches share one pool, and so its batches. One thread drives a queue.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/random.h"
#include "base/stopwatch.h"
#include "engine/komi_warning.h"
#include "protocol/analysis/request.h"

namespace kiai::protocol {

inline constexpr std::size_t kMaxWaitingTurns = 1'000'000;

class AnalysisQueue {
 public:
  // As many searches run as keep the back end busy. Long ones do not count, up to `analyses` in
  // all, so that pondering starves nothing. Any thread may call `wake` when advance() is due early.
  AnalysisQueue(search::AnalysisPool& pool, std::optional<backend::Model> human, int analyses,
                std::function<void(const std::string&)> reply, std::function<void()> wake);

  void add(Query query);
  // Gives each of those turns its last reply.
  void end(const Termination& termination);

  // Reports on searches and starts new ones. Returns the time until it is due again.
  Seconds advance();

  bool is_empty() const { return waiting_.empty() && running_.empty(); }

 private:
  struct Turn : Query::Turn {
    std::shared_ptr<const Query> query;
  };

  struct Search {
    Search(Turn turn, search::AnalysisPool& pool) : turn(std::move(turn)), analysis(pool) {}

    Turn turn;
    search::Analysis analysis;
    std::optional<backend::RawOutput> human;
    Stopwatch age;
    double next_report = turn.query->first_report_seconds;  // An age.
  };

  bool has_room_for(const Turn& turn) const;
  void start(Search& search);
  // Sends the reply that is due, if any. True if that was its last.
  bool report_on(Search& search, bool terminate);
  void fail(const Turn& turn, const std::exception& error);

  search::AnalysisPool& pool_;
  std::optional<backend::Model> human_;
  int analyses_;
  std::function<void(const std::string&)> reply_;
  std::function<void()> wake_;
  std::multimap<std::int64_t, Turn, std::greater<>> waiting_;  // By priority, then by arrival.
  std::list<Search> running_;
  // One for all queries: it picks each position's symmetry, so they hit each other's cache entries.
  std::uint64_t seed_ = fresh_seed();
  engine::KomiWarning komi_warning_;
};

}  // namespace kiai::protocol
