#include "cli/published_list.h"

#include <cmath>

#include "download/catalog.h"
#include "download/machine_speed.h"

namespace kiai::cli {

nlohmann::ordered_json list_published_nets(const NetSource& source) {
  const std::vector<download::PublishedNet> nets =
      download::Catalog(source.server).best_of_each_shape();
  const auto speed = download::MachineSpeed::measure(source.backend);
  const std::string suggested = in_order_of_preference(nets, speed).front().name;
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const download::PublishedNet& net : nets) {
    list.push_back({{"name", net.name},
                    {"elo", std::llround(net.elo.value_or(0))},
                    {"bytes", net.bytes},
                    {"sha256", net.sha256},
                    {"url", net.url},
                    {"visits_a_second", std::llround(speed.visits_a_second(net))},
                    {"suggested", net.name == suggested}});
  }
  return list;
}

}  // namespace kiai::cli
