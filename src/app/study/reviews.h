// Reviews the main lines of the library's games. The game that was opened last goes first, and the
// others wait for it. Each result goes to the Findings as it arrives.
#pragma once

#include <deque>
#include <map>

#include "app/json.h"
#include "app/study/findings.h"
#include "review/reviewer.h"

namespace kiai::app {

class Reviews {
 public:
  Reviews(library::Library& library, Findings& findings, Nets& nets)
      : library_(library), findings_(findings), nets_(nets) {}

  // Starts the game's review, unless that is under way or has failed.
  void want(const OpenGame& game, const Engine& engine);
  // Starts it anew. With 0 visits it takes the usual number, and it keeps what the same net has
  // found already if that is deep enough.
  void redo(const std::string& id, std::int64_t visits);
  // These games are reviewed when nothing else is wanted, in place of any that were waiting.
  void queue(std::deque<std::string> ids);
  int queued() const;
  // Gives up the game's review, if it has one.
  void drop(const std::string& id);

  bool is_running(const std::string& id) const { return jobs_.contains(id); }
  std::string failure(const std::string& id) const;
  // While the game's review runs: the net's first impression of each node, by the node's id.
  Json sketch(const std::string& id) const;

  bool work(Seconds patience);

 private:
  struct Job {
    const review::Review* review;
    std::uint64_t end_stamp;
    bool is_queued;
    Json sketch = Json::object();
  };

  void follow(const Engine& chosen);
  void start(const OpenGame& game, std::int64_t visits, bool is_queued);
  void start_queued();

  library::Library& library_;
  Findings& findings_;
  Nets& nets_;
  Engine engine_;
  std::optional<review::Reviewer> reviewer_;
  std::map<std::string, Job> jobs_;
  std::map<std::string, std::string> failures_;
  std::deque<std::string> queue_;
};

// The game's main line with all that is known of it.
review::Review known_review(const OpenGame& game, const Findings& findings, review::NetFacts net);

}  // namespace kiai::app
