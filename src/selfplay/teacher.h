// A net that labels finished games: its policy replaces theirs, and its values, leads and ownership
// are stored with them. Each thread of self-play labels its own games, with two batches, so that it
// encodes positions for one while the other is on the device.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <stop_token>
#include <vector>

#include "backend/model.h"
#include "data/games/game_record.h"

namespace kiai::selfplay {

// Any thread may use it.
class Teacher {
 public:
  // `threads` will use it at once.
  Teacher(backend::Model model, const Digest& digest, int threads);

  const backend::Model& model() const { return model_; }

  // Fewer rows than this on such a board are better kept until there are more.
  int worthwhile_rows(go::BoardSize size) const;

  // Labels each turn that makes a row, with all that the net can tell there. The games are on one
  // board. Returns false if it was stopped, which leaves them unusable. Throws if the net does not
  // know their board or their way of scoring.
  bool label(std::span<data::GameRecord> games, const std::stop_token& stop = {});

 private:
  int batch_capacity(go::BoardSize size) const;
  std::unique_ptr<backend::Batch> borrow_batch(go::BoardSize size);

  const backend::Model model_;
  const Digest digest_;
  const int threads_;
  const bool is_on_gpu_;

  // A large net's batch takes much of a card's memory, so threads share those of rare boards.
  std::mutex mutex_;
  std::vector<std::unique_ptr<backend::Batch>> idle_batches_;
};

// One thread's finished games, while they wait for the teacher.
class LabelQueue {
 public:
  // Games on a rare board wait until at most so many others have finished.
  static constexpr int kLongestWait = 128;

  explicit LabelQueue(Teacher& teacher) : teacher_(teacher) {}

  // Takes in `games`, and returns those that are now labelled.
  std::vector<data::GameRecord> exchange(std::vector<data::GameRecord> games,
                                         const std::stop_token& stop);

 private:
  // Those on one board.
  struct Waiting {
    go::BoardSize size;
    std::vector<data::GameRecord> games;
    int rows = 0;
    int age = 0;  // The games that have finished since the first of them.
  };

  Teacher& teacher_;
  std::vector<Waiting> boards_;
};

}  // namespace kiai::selfplay
