// The secret with which a stranger holds its name in an open run.
#pragma once

#include "base/io/files.h"
#include "hosting/protocol/invite.h"

namespace kiai::hosting {

// Makes it at the first call. It is kept in `folder`, in a file that only this user can read.
std::string own_secret(const Path& folder, const http::ServerAddress& host,
                       const std::string& name);

}  // namespace kiai::hosting
