#include "engine/named_nets.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "net/lowering.h"

namespace kiai {

std::string_view net_for_9x9();
std::string_view net_for_all_boards();

namespace {

constexpr BoardSize kSpecialBoard{9, 9};
constexpr const char* kNetFor9x9 = "builtin:9x9";
constexpr const char* kNetForAllBoards = "builtin:all";
constexpr std::string_view kRandomPrefix = "random:";

NetShape parse_shape(std::string_view text) {
  const std::size_t cross = std::min(text.find('x'), text.size());
  const NetShape shape{
      parse_number<int>(text.substr(0, cross)).value_or(0),
      parse_number<int>(text.substr(std::min(cross + 1, text.size()))).value_or(0)};
  if (shape.blocks < 1 || shape.blocks > NetShape::kMaxBlocks ||
      shape.channels < NetShape::kMinChannels || shape.channels > NetShape::kMaxChannels) {
    throw UsageError(fmt::format(
        "'{}' is no net shape; give 1 to {} blocks and {} to {} channels, as in random:6x64", text,
        NetShape::kMaxBlocks, NetShape::kMinChannels, NetShape::kMaxChannels));
  }
  return shape;
}

}  // namespace

bool is_built_in_net(std::string_view name) {
  return name == kBuiltInNet || name == kNetFor9x9 || name == kNetForAllBoards;
}

Net load_named_net(const std::string& name, BoardSize board) {
  if (is_built_in_net(name)) {
    const bool is_special = name == kBuiltInNet ? board == kSpecialBoard : name == kNetFor9x9;
    return decode_net(is_special ? net_for_9x9() : net_for_all_boards());
  }
  if (name.starts_with(kRandomPrefix)) {
    return {random_net(parse_shape(name.substr(kRandomPrefix.size())), 1), {}};
  }
  return read_net(name);
}

Model load_for_any_board(Backend& backend, const Net& net, const std::string& name) {
  Model model = Model::load(backend, net);
  if (name == kBuiltInNet) {
    model.specialist = {kSpecialBoard, Model::load(backend, load_named_net(kNetFor9x9)).net};
  }
  return model;
}

void declare_net(Options& options, std::string& name) {
  options.add_text("net", name,
                   "a file, builtin, builtin:9x9, builtin:all or random:BLOCKSxCHANNELS",
                   "The net");
}

}  // namespace kiai
