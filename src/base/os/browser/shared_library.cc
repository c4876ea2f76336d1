// A browser has no drivers to load.
#include "base/os/shared_library.h"

namespace kiai {

SharedLibrary::SharedLibrary(const Names& names) : name_(names.on_linux), handle_(nullptr) {}

}  // namespace kiai
