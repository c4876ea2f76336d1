#pragma once

#include "base/io/files.h"
#include "net/formats/native/safetensors.h"

namespace kiai::net {

// The metadata of one of our safetensors files, of any version. It reads the header alone, so it
// is quick, and does not check the checksum. Empty unless the file is of the format with that name.
Metadata peek_metadata(const Path& file, std::string_view format_name);

}  // namespace kiai::net
