#include "web_api/play/review_jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <thread>

#include "base/io/sha256.h"
#include "base/random.h"
#include "base/text/json.h"
#include "review/report/json.h"
#include "review/words.h"

namespace kiai::web_api {
namespace {

constexpr std::size_t kReviewsKept = 4;
constexpr Range<std::int64_t> kReviewVisits{0, 100'000};
static_assert(kMaxUploadBytes == go::kMaxGameFileBytes);

// For each turn, those of the main line's nodes from its move up to the next.
WebJson comments_by_turn(const go::SgfTree& record) {
  std::vector<std::string> comments(1);
  for (const int index : record.main_line()) {
    const go::SgfNode& node = record.nodes[index];
    if (node.has("B") || node.has("W")) comments.emplace_back();
    if (node.has("C")) comments.back() += (comments.back().empty() ? "" : "\n") + node.text("C");
  }
  return comments;
}

go::GameFile read_upload(const http::WebRequest& request) {
  const go::RecordFile file(request.body, request.text("encoding"));
  go::GameFile first = go::read_game(file, 0);
  if (file.game_count() > 1) {
    first.notes.push_back(fmt::format(
        "The file holds {} games, and this is the first. The command kiai review takes them all.",
        file.game_count()));
  }
  return first;
}

}  // namespace

class ReviewJobs::Job {
 public:
  Job(std::string key, go::GameFile file, WebEngine engine, const review::ReviewSettings& settings)
      : key_(std::move(key)),
        file_(std::move(file)),
        review_(file_.game, engine.pool->model(), settings),
        // The thread alone holds the engine, so a finished review holds no net.
        thread_([this, engine = std::move(engine), settings](const std::stop_token& stop) {
          work(*engine.pool, settings, stop);
        }) {}

  const std::string& id() const { return id_; }
  void stop() { thread_.request_stop(); }

  // Whether it has, or will have, the whole answer to a request with this key.
  bool answers(const std::string& key) const {
    const std::scoped_lock lock(mutex_);
    return key == key_ &&
           (is_done_ || (failure_.empty() && !thread_.get_stop_token().stop_requested()));
  }

  WebJson description() const {
    const go::SgfNode& root = file_.tree.root();
    const std::scoped_lock lock(mutex_);
    return {{"id", id_},
            {"game", game_json(file_.game)},
            {"black", review::player_name(file_.tree, go::Color::kBlack)},
            {"white", review::player_name(file_.tree, go::Color::kWhite)},
            {"result", one_line(root.text("RE"))},
            {"event", one_line(root.text("EV"))},
            {"date", one_line(root.text("DT"))},
            {"comments", comments_by_turn(file_.tree)},
            {"hasScore", review_.has_score()},
            {"notes", file_.notes},
            {"caveats", review_.caveats()}};
  }

  // What has changed after the first `seen` searches.
  std::string progress(std::size_t seen) const {
    const std::scoped_lock lock(mutex_);
    std::set<int> changed;
    for (std::size_t i = seen; i < searched_.size(); ++i) {
      // The candidates before it and the verdict on the next move rest on this turn too.
      const int turn = searched_[i];
      changed.insert({std::max(turn - 1, 0), turn, std::min(turn + 1, review_.move_count())});
    }
    auto turns = nlohmann::ordered_json::array();
    for (const int turn : changed) turns.push_back(review::turn_json(review_, turn));
    return dump_json(nlohmann::ordered_json{{"seen", searched_.size()},
                                            {"isDone", is_done_},
                                            {"failure", failure_},
                                            {"turns", std::move(turns)},
                                            {"mistakes", review::mistakes_json(review_)}});
  }

  std::string sgf() const {
    const std::scoped_lock lock(mutex_);
    return review::annotated_sgf(review_, file_);
  }

 private:
  void work(search::AnalysisPool& pool, const review::ReviewSettings& settings,
            const std::stop_token& stop) {
    const auto take = [this](const review::Review& newest, int turn) {
      const std::scoped_lock lock(mutex_);
      review_.set(turn, *newest.at(turn));
      searched_.push_back(turn);
    };
    std::string failure;
    try {
      review::review_game(pool, file_.game, settings, take, stop);
      if (stop.stop_requested()) failure = "a newer review took its place";
    } catch (const std::exception& error) {
      failure = error.what();
    }
    const std::scoped_lock lock(mutex_);
    is_done_ = failure.empty();
    failure_ = std::move(failure);
  }

  // Random, so that a page left open over a restart never gets another game's figures.
  const std::string id_ = fmt::format("{:x}", fresh_seed());
  const std::string key_;
  const go::GameFile file_;
  mutable std::mutex mutex_;
  review::Review review_;
  std::vector<int> searched_;  // Turns, in the order of their results.
  bool is_done_ = false;
  std::string failure_;
  std::jthread thread_;  // Last, so that it starts after the rest and ends before it.
};

std::shared_ptr<ReviewJobs::Job> ReviewJobs::open(const http::WebRequest& request) {
  go::GameFile file = http::blame_user([&] { return read_upload(request); });
  WebEngine engine = engines_.engine(request.text("net"));
  http::blame_user([&] { engine.pool->model().require_size(file.game.position().size()); });
  const review::ReviewSettings settings{.visits = request.integer("visits", kReviewVisits),
                                        .has_built_in_net = engine.has_built_in_net};
  std::string key =
      fmt::format("{} {} {} {} {}", to_hex(sha256(request.body)), request.text("encoding"),
                  settings.visits, request.text("net"), engine.pool->model().name);

  const std::scoped_lock lock(mutex_);
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (job->answers(key)) return job;
  }
  for (const std::shared_ptr<Job>& job : jobs_) job->stop();
  if (jobs_.size() == kReviewsKept) jobs_.pop_back();
  return jobs_.emplace_front(
      std::make_shared<Job>(std::move(key), std::move(file), std::move(engine), settings));
}

std::shared_ptr<ReviewJobs::Job> ReviewJobs::find(const http::WebRequest& request) {
  const std::scoped_lock lock(mutex_);
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (job->id() == request.text("id")) return job;
  }
  throw http::NotFound("kiai no longer has this review");
}

http::Routes ReviewJobs::routes() {
  http::Routes routes;
  routes["POST /api/review"] = [this](const http::WebRequest& request) {
    return json_reply(open(request)->description());
  };
  routes["GET /api/review/progress"] = [this](const http::WebRequest& request) {
    return http::WebReply{find(request)->progress(request.integer("seen", {0, INT_MAX}))};
  };
  routes["GET /api/review/sgf"] = [this](const http::WebRequest& request) {
    return json_reply(find(request)->sgf());
  };
  return routes;
}

}  // namespace kiai::web_api
