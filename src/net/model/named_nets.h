// Nets as users name them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/io/sha256.h"
#include "net/formats/net_file.h"
#include "net/model/net_shape.h"

namespace kiai {
class Options;
}

namespace kiai::net {

// The first is the strongest, and has learnt from teachers. The others have learnt from zero.
inline constexpr const char* kBuiltInNet = "builtin";
inline constexpr const char* kNetForAllBoards = "builtin:all";
inline constexpr const char* kSpecialNet = "builtin:9x9";
inline constexpr go::BoardSize kSpecialBoard{9, 9};  // The only one that it has learnt.

// The files that are compiled into kiai, for decode_net.
std::string_view taught_net();
std::string_view net_for_9x9();
std::string_view net_for_all_boards();

// A file, an installed or built-in net's name, or `random:BLOCKSxCHANNELS` for random weights.
Net load_named_net(const std::string& name);

std::vector<std::string> built_in_net_names();
bool is_built_in_net(std::string_view name);
// The bytes of the built-in net with that name.
std::string_view built_in_net_file(std::string_view name);

// Differs whenever the weights do. A name may not: a run's newest net keeps its own as it changes,
// and so does a built-in one.
std::string net_identity(const std::string& name);

// The SHA-256 of the file, if `name` is one, and otherwise of `net` in kiai's format.
Digest digest_of_net(const std::string& name, const Net& net);

// Declares `net`.
void declare_net(Options& options, std::string& name);

}  // namespace kiai::net
