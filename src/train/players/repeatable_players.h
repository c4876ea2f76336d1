// Self-play for a run with `repeatable`, in lock step with the trainer.
//
// As the trainer takes one round, the newest net starts to play the next. No net is published until
// that round is stored. So whichever round a resumed run finds missing was due from its
// checkpoint's net, and is played again just as it would have been.
#pragma once

#include <atomic>
#include <future>

#include "selfplay/teacher.h"
#include "train/players/players.h"
#include "train/players/rater.h"

namespace kiai::train {

class RepeatablePlayers final : public Players {
 public:
  // `teacher` may be null.
  RepeatablePlayers(data::RunDirectory& directory, backend::Backend& backend, const Recipe& recipe,
                    const Checkpoint& start, selfplay::Teacher* teacher);
  ~RepeatablePlayers() override { abandon_.request_stop(); }

  bool supplies_backlog() const override { return true; }
  void start(const RunState& run, double /*progress*/) override { next_game_ = run.games; }
  std::optional<GameRows> next(Seconds timeout, double progress) override;
  void stop() override { finish_round(); }
  void before_publishing() override { finish_round(); }
  void adopt(const Checkpoint& published, double progress) override;
  void report(RunState& run) override;
  std::string comparison() const override { return rater_.standing().comparison; }
  void finish() override { rater_.finish(); }

 private:
  void load(const Checkpoint& checkpoint);
  void begin_round(double progress);
  // Waits until the round under way, if any, is stored.
  void finish_round();

  data::RunDirectory& directory_;
  backend::Backend& backend_;
  const Recipe& recipe_;
  selfplay::Teacher* const teacher_;
  const data::RunIndex index_;
  selfplay::SelfPlayer player_;
  std::int64_t next_game_ = 0;  // The first that the trainer has not taken.
  std::atomic<std::int64_t> evaluations_;
  Rater rater_;
  std::stop_source abandon_;
  std::future<void> round_;  // Last, so that its thread ends first.
};

}  // namespace kiai::train
