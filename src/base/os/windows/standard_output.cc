#include "base/os/standard_output.h"

#include "base/os/windows/win32.h"

namespace kiai {

// Only a write shows that a pipe has lost its reader, and an empty one is a message to some.
bool is_output_open() { return GetFileType(handle_of(1)) != FILE_TYPE_UNKNOWN; }

}  // namespace kiai
