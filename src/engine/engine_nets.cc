#include "engine/engine_nets.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/cache.h"
#include "backend/factory.h"
#include "base/error.h"
#include "engine/named_nets.h"

namespace kiai {
namespace {

// One word, as GTP's `version` shows it.
std::string short_net_name(const Path& net) {
  std::string name = net.filename().string();
  name = name.substr(0, name.find('.', 1));
  std::ranges::replace(name, ' ', '_');
  return name;
}

}  // namespace

EngineNets::EngineNets(const BackendConfig& device, int cache_megabytes, const std::string& name,
                       const std::string& human_name) {
  const Net net = load_named_net(name);
  std::optional<Net> human_net;
  if (!human_name.empty()) human_net = load_named_net(human_name);
  if (human_net && !human_net->codec->traits().takes_profile) {
    throw UsageError(fmt::format("{} is no human-style net; give it as the main one", human_name));
  }

  backend = with_cache(make_backend(device, {&net.graph, &(human_net ? *human_net : net).graph}),
                       static_cast<std::size_t>(cache_megabytes) << 20);
  if (human_net) human = Model::load(*backend, *human_net, short_net_name(human_name));
  main = Model::load(*backend, net, short_net_name(name));
  if (name == kBuiltInNet) {
    main.specialist = {kSpecialBoard, Model::load(*backend, load_named_net(kSpecialNet)).net};
  }
}

}  // namespace kiai
