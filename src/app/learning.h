// The calls under learn/: one player's report across their games, and drills from their mistakes.
#pragma once

#include "app/calls.h"
#include "app/coach.h"
#include "app/study/reviews.h"

namespace kiai::app {

class Learning {
 public:
  Learning(library::Library& library, Reviews& reviews, Coach& coach, Nets& nets)
      : library_(library), reviews_(reviews), coach_(coach), nets_(nets) {}

  // They refer to this object.
  Calls calls();

 private:
  Json report(const Request& request);
  Json analyse(const Request& request);
  Json next_drill(const Request& request);
  Json answer_drill(const Request& request);

  library::Library& library_;
  Reviews& reviews_;
  Coach& coach_;
  Nets& nets_;
};

}  // namespace kiai::app
