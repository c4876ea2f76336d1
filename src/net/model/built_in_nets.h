// The files of the nets that are compiled into kiai, for decode_net.
#pragma once

#include <string_view>

namespace kiai::net {

std::string_view net_for_9x9();
std::string_view net_for_all_boards();

}  // namespace kiai::net
