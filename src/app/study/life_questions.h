// The call life/solve: whether a group lives, with either side to move. The reading goes on in
// short steps, each of which improves the answer.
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
  // Takes one step, if any is wanted.
  bool work();

 private:
  struct Side {
    go::Position position;
    std::optional<life::Answer> answer;
    double seconds = 0;
    bool is_final = false;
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
  std::list<Question> questions_;  // The newest first.
  // A solver's table is large, so only the question that is being read has them.
  std::string read_key_;
  std::array<std::optional<life::Solver>, 2> solvers_;
};

}  // namespace kiai::app
