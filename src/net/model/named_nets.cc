#include "net/model/named_nets.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/io/files.h"
#include "base/io/sha256.h"
#include "base/options/options.h"
#include "base/text/text.h"
#include "net/model/lowering.h"
#include "net/store/installed_nets.h"

namespace kiai::net {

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

std::vector<std::string> built_in_net_names() {
  return {kBuiltInNet, kSpecialNet, kNetForAllBoards};
}

bool is_built_in_net(std::string_view name) {
  return std::ranges::count(built_in_net_names(), name) > 0;
}

std::string_view built_in_net_file(std::string_view name) {
  if (name == kBuiltInNet) return taught_net();
  return name == kSpecialNet ? net_for_9x9() : net_for_all_boards();
}

Net load_named_net(const std::string& name) {
  if (is_built_in_net(name)) return decode_net(built_in_net_file(name));
  if (name.starts_with(kRandomPrefix)) {
    return {random_net(parse_shape(name.substr(kRandomPrefix.size())), 1), {}};
  }
  const Path file = locate_net(name);
  const bool is_bare_name = !file.has_parent_path() && !file.has_extension();
  if (std::error_code unreadable; is_bare_name && !std::filesystem::exists(file, unreadable)) {
    throw Error(fmt::format(
        "cannot load the net {}: no file or installed net has that name. See `kiai net list`",
        name));
  }
  return read_net(file);
}

std::string net_identity(const std::string& name) {
  if (is_built_in_net(name)) return to_hex(sha256(built_in_net_file(name)));
  const Path file = locate_net(name);
  std::error_code absent;
  const bool is_file = std::filesystem::is_regular_file(file, absent);
  return is_file ? to_hex(sha256(read_file(file, kMaxNetBytes))) : name;
}

Digest digest_of_net(const std::string& name, const Net& net) {
  const Path file = locate_net(name);
  return sha256(std::filesystem::is_regular_file(file) ? read_file(file, kMaxNetBytes)
                                                       : encode_net(net));
}

void declare_net(Options& options, std::string& name) {
  options.add_text("net", name,
                   "a file, a name from `kiai net list`, builtin, builtin:9x9, builtin:all or "
                   "random:BLOCKSxCHANNELS",
                   "The net");
}

}  // namespace kiai::net
