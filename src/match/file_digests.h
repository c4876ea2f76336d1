// The SHA-256 of the files that results depend on, so that results from before a change to one
// of them are never mixed with those from after it.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "go/types.h"

namespace kiai::match {

// In hex, by the name that the user gave.
using FileDigests = std::map<std::string, std::string>;

// Of a file, or of the files directly in a folder; for a run, its games. Empty if there is none.
FileDigests digest_of_path(const std::string& name);

// Of a net's file, or of a built-in net, which an upgrade of kiai may replace.
FileDigests digest_of_named_net(const std::string& name);

// Of a command's program, and of each file that a word of it names, also as in --net=FILE. Logs are
// left out, since the command itself changes them.
FileDigests digests_of_command(std::string_view command);

}  // namespace kiai::match
