#include "cli/published_list.h"

#include "base/log.h"

namespace kiai::cli {

nlohmann::ordered_json list_published_nets(const NetSource& /*source*/) {
  log_line("This kiai cannot download nets, as it was built with KIAI_ENGINE_ONLY.");
  return nullptr;
}

}  // namespace kiai::cli
