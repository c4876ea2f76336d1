// The even positions that self-play games start from. They vary the games as move temperature does,
// but without a random blunder to spoil the result that the value is trained on.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "play/even_openings.h"

namespace kiai::selfplay {

struct BookParams {
  static constexpr const char* kNoBook = "none";
  static constexpr const char* kOwnBook = "self";

  std::string source = kNoBook;  // Or a folder.
  float share = 1;
  int uses = 4;
  play::EvenOpeningParams own;

  bool is_used() const { return source != kNoBook; }
  bool is_folder() const { return is_used() && source != kOwnBook; }
  // Throws if it has no opening for that board.
  std::vector<play::Opening> read_folder(go::BoardSize size, const go::Rules& rules,
                                         std::uint64_t seed) const;

  void declare(Options& options);
};

// For one board size. Safe from any thread.
class OpeningBook {
 public:
  // Reads the folder, or builds a first book with `model`. Throws if that gives no opening.
  OpeningBook(const BookParams& params, const backend::Model& model, go::BoardSize size,
              const go::Rules& rules, std::uint64_t seed);

  // Each opening in turn.
  play::Opening deal();

  // Builds the run's own book anew with `net`, once each opening has had its uses. Other threads
  // go on dealing from the old one meanwhile.
  void refresh(const backend::NetHandle& net);

 private:
  std::vector<play::Opening> build(const backend::NetHandle& net);

  const int uses_;

  std::mutex building_;  // Guards the two below.
  std::optional<play::OpeningFinder> finder_;
  Random random_;

  std::mutex dealing_;  // Guards the two below.
  std::vector<play::Opening> openings_;
  std::size_t dealt_ = 0;
};

}  // namespace kiai::selfplay
