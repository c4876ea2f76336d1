// Nets as users name them.
#pragma once

#include <string>

#include "net/net_file.h"

namespace kiai {

class Options;

inline constexpr const char* kBuiltInNet = "builtin";
inline constexpr BoardSize kBuiltInNetSize{9, 9};  // The only one that it has seen.

// A file; `builtin`; or `random:BLOCKSxCHANNELS`, random weights of that shape.
Net load_named_net(const std::string& name);

// Declares `net`.
void declare_net(Options& options, std::string& name);

}  // namespace kiai
