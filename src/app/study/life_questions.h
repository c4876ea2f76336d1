// The call life/solve: whether a group lives, with either side to move. A quick answer comes first,
// and longer searches follow while it is not proven.
#pragma once

#include <array>
#include <list>

#include "app/calls.h"
#include "library/store/library.h"
#include "life/solver.h"

namespace kiai::app {

class LifeQuestions {
 public:
  explicit LifeQuestions(library::Library& library) : library_(library) {}

  // They refer to this object.
  Calls calls();
  // Makes one search, if any is wanted.
  bool work();

 private:
  struct Side {
    go::Position position;
    std::optional<life::Answer> answer;
    std::size_t searches = 0;

    bool is_final() const;
  };

  struct Question {
    std::string key;
    life::Problem problem;
    std::array<Side, 2> sides;  // The player whose turn it is comes first.
    Stopwatch since_asked;
    std::string failure;
  };

  Json ask(const Request& request);

  library::Library& library_;
  std::list<Question> questions_;  // The last asked first.
};

}  // namespace kiai::app
