// Nets as users name them.
#pragma once

#include <string>

#include "backend/model.h"
#include "net/net_shape.h"

namespace kiai {

class Options;

inline constexpr const char* kBuiltInNet = "builtin";

// A file; `builtin:9x9`; `builtin:all`, for all boards; `builtin`, whichever of those two suits
// `board`; or `random:BLOCKSxCHANNELS`, random weights of that shape.
Net load_named_net(const std::string& name, BoardSize board = kFullBoard);

// For an engine whose board may change. `net` is load_named_net(name).
Model load_for_any_board(Backend& backend, const Net& net, const std::string& name);

bool is_built_in_net(std::string_view name);

// Declares `net`.
void declare_net(Options& options, std::string& name);

}  // namespace kiai
