#include "engine/named_nets.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "net/lowering.h"

namespace kiai {

std::string_view built_in_net();

namespace {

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

Net load_named_net(const std::string& name) {
  if (name == kBuiltInNet) return decode_net(built_in_net());
  if (name.starts_with(kRandomPrefix)) {
    return {random_net(parse_shape(name.substr(kRandomPrefix.size())), 1), {}};
  }
  return read_net(name);
}

void declare_net(Options& options, std::string& name) {
  options.add_text("net", name, "a file, builtin or random:BLOCKSxCHANNELS", "The net");
}

}  // namespace kiai
