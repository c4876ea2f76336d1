#pragma once

#include "base/files.h"
#include "net/safetensors.h"

namespace kiai {

// The metadata of one of our safetensors files, of any version. It reads the header alone, so it
// is quick, and does not check the checksum. Empty unless the file is of the format with that name.
Metadata peek_metadata(const Path& file, std::string_view format_name);

}  // namespace kiai
