// How fast this machine would run a published net, judged before it is downloaded.
#pragma once

#include <vector>

#include "backend/config.h"
#include "download/published_net.h"

namespace kiai::download {

// A net's work grows with its number of weights, and so does its file. That holds for shapes that
// are yet to come, whatever they are called.
struct MachineSpeed {
  // Weights times visits a second, on 19x19. A transformer's cost more: attention has no weights,
  // and Winograd's method saves it nothing.
  double convolution_rate = 0;
  double transformer_rate = 0;
  bool is_gpu = false;

  // Times two small nets of random weights, for about a second.
  static MachineSpeed measure(const backend::BackendConfig& config);

  double visits_a_second(const PublishedNet& net) const;
  // Below this a player would wait too long for a move or a review.
  double useful_visits_a_second() const;
};

// `nets` has the strongest first. The result has those that run at a useful speed in that order,
// and then the rest, with the fastest first.
std::vector<PublishedNet> in_order_of_preference(std::vector<PublishedNet> nets,
                                                 const MachineSpeed& speed);

}  // namespace kiai::download
