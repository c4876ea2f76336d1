// The calls under game/ that show a game and analyse it.
#pragma once

#include <map>

#include "app/calls.h"
#include "app/study/reviews.h"
#include "app/study/watch.h"

namespace kiai::app {

class Study {
 public:
  Study(library::Library& library, Findings& findings, Reviews& reviews, Nets& nets)
      : library_(library), findings_(findings), reviews_(reviews), nets_(nets) {}

  // They refer to this object.
  Calls calls();

  // Each returns whether it had work. The first brings a page something to show.
  bool work_on_first_looks(Seconds patience);
  bool deepen(Seconds patience);

 private:
  Json watch(const Request& request);
  Json search(const OpenGame& game, int node, const Request& request);
  std::string annotated_sgf(const std::string& id);

  library::Library& library_;
  Findings& findings_;
  Reviews& reviews_;
  Nets& nets_;
  std::map<std::string, Watch> watches_;  // By the page's name for itself.
};

}  // namespace kiai::app
