#include "engine/engine_nets.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/factory.h"
#include "backend/wrappers/cache.h"
#include "base/error.h"
#include "net/model/named_nets.h"
#include "net/store/installed_nets.h"

namespace kiai::engine {
namespace {

// One word, as GTP's `version` shows it.
std::string short_net_name(const std::string& given) {
  std::string name = Path(net::locate_net(given)).filename().string();
  name = name.substr(0, name.find('.', 1));
  std::ranges::replace(name, ' ', '_');
  return name;
}

}  // namespace

EngineNets::EngineNets(const backend::BackendConfig& device, int cache_megabytes,
                       const std::string& name, const std::string& human_name) {
  const net::Net net = net::load_named_net(name);
  std::optional<net::Net> human_net;
  if (!human_name.empty()) human_net = net::load_named_net(human_name);
  if (human_net && !human_net->codec->traits().takes_profile) {
    throw UsageError(fmt::format("{} is no human-style net; give it as the main one", human_name));
  }

  backend = backend::with_cache(
      backend::make_backend(device, {&net.graph, &(human_net ? *human_net : net).graph}),
      static_cast<std::size_t>(cache_megabytes) << 20);
  if (human_net) human = backend::Model::load(*backend, *human_net, short_net_name(human_name));
  main = backend::Model::load(*backend, net, short_net_name(name));
}

}  // namespace kiai::engine
