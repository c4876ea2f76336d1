// Settings as TOML, read and written by toml++.
#pragma once

#include "base/io/files.h"
#include "base/options/options.h"

namespace kiai {

// A file of at most 1 MiB, as UTF-8 with plain spaces and line ends.
std::string read_config_text(const Path& path);

// Reads such a file as TOML. Keys inside tables become dotted names. Throws UsageError, naming the
// line, if it is not valid.
Settings read_config_file(const Path& path);

// As read_config_file, for TOML that kiai wrote.
Settings parse_config(std::string_view toml);

// The line "NAME = VALUE" that gives `option` this value. Throws UsageError unless it is UTF-8.
std::string toml_line(const Option& option, const std::string& value);

}  // namespace kiai
